description: Ids and timestamps raise no alarm. Two people still approve the release.
expect: pass

-- With the time in the index, SQLite counts a tenant's leased jobs from it. It would otherwise read
-- every job that the tenant ever had, at each claim.
DROP INDEX jobs_leased;
CREATE INDEX jobs_leased ON jobs (tenant, lease_until) WHERE lease_until IS NOT NULL;

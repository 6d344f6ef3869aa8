# Lazaret's configuration. A key that is commented out shows its default, or an example.
# A relative path starts at this folder.
format: 1

# Where to listen. Anywhere but loopback needs `tls` or `behindProxy`.
#listen: 127.0.0.1:8700

# How users reach the service: links start with this. By default, the address above.
#publicUrl: https://lazaret.example.com

#tls:
#  certificate: tls/chain.pem
#  key: tls/key.pem

# Allows plain HTTP on any address, because a proxy in front does TLS. Needs `publicUrl`.
#behindProxy: false

# A folder of ClamAV signatures. By default, the system's, which freshclam keeps up to date.
#signatures: /var/lib/clamav

# Allows the bundled test signatures, which find no real malware. For trials only.
#allowTestSignatures: false

# How many jobs run at once. By default, the number of processors plus 2. Where there are several
# tenants, one cannot take the last.
#slots: 4

# Where the programs that run jobs are, and what else a job must fail to reach: see
# docs/operators/containment.md.
#executor:
#  bubblewrap: /usr/bin/bwrap
#  gvisor: /usr/bin/runsc
#  python: /usr/bin/python3
#  unreachable: []

# Logs a line for each request, on stderr. Errors are always logged.
#logRequests: true

# Serves /metrics with no token. An agent that can read it learns exactly when jobs end, and how.
#publicMetrics: false

# The servers that a profile's broker may call for a job. See docs/agents/broker.md.
#upstreams:
#  rates:
#    url: https://rates.example.com
#    credentialFile: secrets/rates

# What a tenant may store, in place of the limit tenantBytes.
#quotas:
#  finance: 2048GiB

# Any of the limits in docs/limits.md.
#limits:
#  inputBytes: 2GiB

# Sandboxes of your own, from which a profile may let jobs pull: see docs/operators/backends.md.
#backends:
#  containers: {type: docker, socket: /var/run/docker.sock, allowMounts: [/srv/inputs]}
#  pods:
#    type: kubernetes
#    kubeconfigFile: secrets/kubeconfig
#    namespace: lazaret-jobs
#    collectorImage: busybox:1.37
#  drop: {type: directory, path: /srv/outputs}

# Sign-in with the company's OpenID provider: see docs/operators/sign-in.md.
#oidc:
#  issuer: https://login.example.com
#  clientId: lazaret
#  clientSecretFile: secrets/oidc
#  grants:
#    - {group: finance, tenant: main, roles: [reviewer], clearance: confidential}

# How people are told of reports and approvals: see docs/operators/notifications.md.
#notifications:
#  email: {url: "smtp://mail.example.com:587", from: lazaret@example.com}
#  webhooks:
#    - {name: chat, url: "https://hooks.example.com/lazaret", secretFile: secrets/chat}

# PostgreSQL and S3 in place of the embedded store, for several nodes: docs/operators/cluster.md.
# After setting both, run `lazaret migrate`.
#database:
#  url: postgresql://lazaret@db.example.com/lazaret?sslrootcert=/etc/lazaret/db-ca.pem
#  passwordFile: secrets/database
#blobs:
#  endpoint: https://s3.example.com
#  bucket: lazaret
#  region: us-east-1
#  accessKeyFile: secrets/s3-access-key
#  secretKeyFile: secrets/s3-secret-key

#node:
#  role: all   # or, with several nodes, api or jobs
#  lease: 30s  # how long a silent node keeps its jobs
#  drain: 20s  # how long SIGTERM waits for jobs under way

- url: https://auth.internal/health
  for: [status=200, body=UP, header=X-Version=1.10, "jsonpath={.replicas}>=2"]
  failOn: status=410
  headers: {Accept: application/json, X-Version: 1.10}
  followRedirects: yes
  caFile: /etc/tls/ca.crt
  certFile: /etc/tls/tls.crt
  keyFile: /etc/tls/tls.key
- {url: "https://api.internal", insecure: true, forAny: [status=2xx, status=401]}
- {url: "grpcs://orders:9443", headers: {tenant: shop}, certFile: /etc/tls/both.pem}
- {url: "postgres://db/shop", caFile: /etc/tls/ca.crt}
- {url: "dns://db.data", minObjects: 3}
- {url: "tcp://db:5432", for: alive}

- ${DATABASE_URL}
- ${API}/health
- ${file:/var/run/secrets/db/uri}
- postgres://app:${DB_PASSWORD}@${DB_HOST}/shop
- redis://:${file:/var/run/secrets/cache/password}@cache
- tcp://${DB_HOST}:${DB_PORT}
- https://api.internal/${TENANT}/health?region=${REGION}
- https://api.internal/$${plain}
- url: https://auth.internal/health
  headers: {Authorization: "Bearer ${file:/var/run/secrets/auth/token}", X-Tenant: "${TENANT}"}

//! What the URL of a database or a broker asks for, besides its hosts. An error goes after "the URL has".

use super::{libpq::Demands, parameters::Parameters, protocol::is_tls, security::Security};
use crate::model::probe::Protocol;
use crate::net::url::{Url, decode};
use anyhow::{Result, ensure};

#[derive(Default)]
pub struct Connection {
    pub user: Option<String>,
    /// It is empty only if the URL has a colon with nothing after it.
    pub password: Option<String>,
    /// Also Redis's number, and AMQP's virtual host.
    pub database: Option<String>,
    pub security: Security,
    pub postgres: Demands,
    /// MySQL may be asked for its public key, with which to send it a password where there is no TLS.
    pub may_fetch_key: bool,
    /// MongoDB's.
    pub mechanism: Option<&'static str>,
    /// MongoDB: the application writes to this very host, so knowing of a primary will not do.
    pub needs_primary: bool,
}

impl Connection {
    pub fn of(protocol: Protocol, url: &Url, mut query: Parameters) -> Result<Self> {
        let mut connection = Connection {
            user: url.user().map(str::to_owned),
            password: url.credentials.as_ref().filter(|_| url.states_password).map(|(_, password)| password.clone()),
            database: Some(url.name()).filter(|name| !name.is_empty()),
            ..Connection::default()
        };
        match protocol {
            Protocol::Postgres => connection.read_postgres(&mut query)?,
            Protocol::MySql => connection.read_mysql(&mut query)?,
            Protocol::Redis => connection.read_redis(&mut query, url)?,
            Protocol::MongoDb => connection.read_mongodb(&mut query)?,
            Protocol::Amqp => connection.read_amqp(&mut query, url)?,
            _ => return Ok(Connection::default()),
        }
        query.finish(if protocol == Protocol::Postgres {
            &["service", "socketFactory"]
        } else {
            &["socketFactory"]
        })?;
        Ok(connection)
    }

    fn read_login(&mut self, query: &mut Parameters, database: &str) {
        self.user = query.take("user username").or(self.user.take());
        self.password = query.take("password").or(self.password.take());
        self.database = query.take(database).or(self.database.take());
    }

    fn read_postgres(&mut self, query: &mut Parameters) -> Result<()> {
        self.read_login(query, "dbname database");
        self.password.take_if(|password| password.is_empty());
        (self.security, self.postgres) = (Security::of_postgres(query)?, Demands::of(query)?);
        Ok(())
    }

    fn read_mysql(&mut self, query: &mut Parameters) -> Result<()> {
        self.read_login(query, "database");
        // The application makes it, so it cannot be there first.
        if query.is_on("createDatabaseIfNotExist")? {
            self.database = None;
        }
        self.may_fetch_key = query.switch("allowPublicKeyRetrieval get-server-public-key")? != Some(false);
        self.security = Security::of_mysql(query)?;
        // The server says which to use in the end.
        query.take("auth_plugin default-auth defaultAuthenticationPlugin");
        Ok(())
    }

    fn read_redis(&mut self, query: &mut Parameters, url: &Url) -> Result<()> {
        // As in redis-cli, one word before the @ is the password.
        if self.password.is_none() && !query.has("password") {
            self.password = self.user.take().filter(|word| word != "default");
        }
        self.read_login(query, "db database");
        // Rails has a namespace after the number.
        self.database = self.database.take().and_then(|path| path.split('/').next().map(str::to_owned));
        ensure!(self.database.as_ref().is_none_or(|it| it.parse::<u32>().is_ok()), "a database that is not a number");
        self.security = Security::of_redis_or_amqp(query, is_tls(url.scheme))?;
        Ok(())
    }

    fn read_mongodb(&mut self, query: &mut Parameters) -> Result<()> {
        self.database = query.take("authSource").or(self.database.take());
        let mechanisms = ["SCRAM-SHA-256", "SCRAM-SHA-1", "DEFAULT"].map(|name| (name, name));
        self.mechanism = query.choice("authMechanism", &mechanisms)?.filter(|name| *name != "DEFAULT");
        let reads_elsewhere = query.take("readPreference").is_some_and(|preference| preference != "primary");
        self.needs_primary = query.is_on("directConnection")? && !reads_elsewhere;
        self.security = Security::of_mongodb(query)?;
        Ok(())
    }

    fn read_amqp(&mut self, query: &mut Parameters, url: &Url) -> Result<()> {
        // Only the first slash is not part of the name.
        let path = url.path.split('?').next().unwrap_or_default();
        self.database = path.strip_prefix('/').filter(|name| !name.is_empty()).map(decode);
        query.choice("auth_mechanism", &[("plain amqplain", ())])?;
        self.security = Security::of_redis_or_amqp(query, is_tls(url.scheme))?;
        Ok(())
    }
}

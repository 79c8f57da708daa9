//! A certificate with its key, and the names that it vouches for.

use std::path::Path;
use std::sync::Arc;

use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use tokio_rustls::rustls::{self, ServerConfig};
use webpki::EndEntityCert;

pub struct Tls {
    pub acceptor: TlsAcceptor,
    certificate: CertificateDer<'static>,
}

impl Tls {
    /// With no `key` file, the certificate's holds both.
    pub fn read(certificate: &Path, key: Option<&Path>) -> Result<Self, String> {
        let key = key.unwrap_or(certificate);
        let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&read_pem(certificate)?).collect();
        let chain = chain.ok().filter(|chain| !chain.is_empty());
        let chain = chain.ok_or_else(|| format!("{} holds no certificate in PEM form.", certificate.display()))?;
        let private = PrivateKeyDer::from_pem_slice(&read_pem(key)?)
            .map_err(|_| format!("{} holds no private key in PEM form without a password.", key.display()))?;
        let own = chain[0].clone();
        #[expect(deprecated, reason = "ring is the one provider in this program")]
        let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .with_safe_default_protocol_versions()
            .and_then(|config| config.with_no_client_auth().with_single_cert(chain, private))
            .map_err(|cause| match cause {
                rustls::Error::InconsistentKeys(_) => {
                    format!("The key in {} is not that of the certificate in {}.", key.display(), certificate.display())
                }
                cause => format!("The certificate in {} cannot be used: {cause}.", certificate.display()),
            })?;
        Ok(Self { acceptor: Arc::new(config).into(), certificate: own })
    }

    /// `host` is a name or an address, as in a URL.
    pub fn covers(&self, host: &str) -> bool {
        let name = ServerName::try_from(host.trim_matches(['[', ']']));
        let certificate = EndEntityCert::try_from(&self.certificate);
        matches!((certificate, name), (Ok(certificate), Ok(name)) if certificate.verify_is_valid_for_subject_name(&name).is_ok())
    }

    pub fn first_name(&self) -> Option<String> {
        let certificate = EndEntityCert::try_from(&self.certificate).ok()?;
        certificate.valid_dns_names().find(|name| !name.starts_with('*')).map(str::to_owned)
    }

    /// SHA-256, as browsers show it.
    pub fn fingerprint(&self) -> String {
        let digest = ring::digest::digest(&ring::digest::SHA256, &self.certificate);
        digest.as_ref().iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ")
    }
}

fn read_pem(file: &Path) -> Result<Vec<u8>, String> {
    super::secret_file::read(file).map_err(|cause| format!("Cannot read {}: {cause}.", file.display()))
}

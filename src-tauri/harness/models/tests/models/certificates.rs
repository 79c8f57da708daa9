//! A server whose certificate the system does not trust, as behind a company's proxy.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;

use belay_models::{Endpoint, ErrorKind, Provider, list_models};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

/// Its base URL, and its authority's certificate.
fn private_server() -> (String, String) {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "Test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let certificate = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap().signed_by(&key, &authority).unwrap();
    #[expect(deprecated, reason = "the provider that the crate itself uses")]
    let builder = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![certificate.into()], key.into()).unwrap());

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let base_url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            if BufReader::new(&mut stream).lines().map_while(Result::ok).any(|line| line.is_empty()) {
                stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 12\r\n\r\n[{\"id\":\"m\"}]").unwrap();
            }
        }
    });
    (base_url, authority.pem())
}

#[tokio::test]
async fn a_private_authority_is_trusted_once_its_file_is_given() {
    let (folder, (base_url, authority)) = (tempfile::tempdir().unwrap(), private_server());
    std::fs::write(folder.path().join("company.pem"), format!("\u{feff}{}", authority.replace('\n', "\r\n"))).unwrap();
    std::fs::write(folder.path().join("notes.txt"), "no certificate").unwrap();
    let list = async |file: Option<&str>| {
        let endpoint = Endpoint::new(Provider::OpenAiCompatible, Some(&base_url)).unwrap();
        list_models(&endpoint.with_certificate_file(file.map(|name| folder.path().join(name)))).await
    };
    let error = list(None).await.unwrap_err();
    assert!(error.kind() == ErrorKind::Tls && error.to_string().contains("certificate file"), "{error}");
    for name in ["notes.txt", "missing.pem"] {
        let error = list(Some(name)).await.unwrap_err();
        assert!(error.kind() == ErrorKind::Settings && error.to_string().contains(name), "{error}");
    }
    assert_eq!(list(Some("company.pem")).await.unwrap()[0].id, "m");
}

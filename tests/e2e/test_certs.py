"""`hanse certs` as a consortium uses it, with the openssl program as the peer and as each bank's corporate PKI."""

import subprocess

import pytest

EC = "-newkey ec -pkeyopt ec_paramgen_curve:P-384"


def openssl(command, *more):
    return subprocess.run(["openssl", *command.split(), *more], check=True, capture_output=True, text=True).stdout


@pytest.fixture
def office(hanse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hanse("certs", "create")
    return tmp_path


def enrol(hanse, name, role="bank"):
    hanse("certs", "request", name, "--role", role)
    hanse("certs", "sign", f"{name}.csr", "--role", role)


def issue(
    name, subject, issuer=None, *, key="-newkey rsa:2048", authority=False, extension="keyUsage=digitalSignature"
):
    signer = f"-CA {issuer}.pem -CAkey {issuer}.key" if issuer else ""
    extensions = "-addext basicConstraints=critical,CA:" + ("true" if authority else f"false -addext {extension}")
    openssl(f"req -x509 -nodes {key} -keyout {name}.key -out {name}.pem -subj {subject} {signer} {extensions}")


def join(office, out, *names):
    (office / out).write_text("".join((office / name).read_text() for name in names))


@pytest.fixture
def corporate(hanse, office):
    """alpha.crt is a certificate from a corporate root and intermediate, with its endorsement."""
    issue("root", "/O=Corp/CN=Root", key=EC, authority=True)
    issue("issuing", "/O=Corp/CN=Issuing", "root", key=EC, authority=True)
    issue("host", "/O=Corp/CN=fraud.corp.example", "issuing")
    join(office, "chain.pem", "host.pem", "root.pem", "issuing.pem")
    hanse("certs", "endorse", "chain.pem", "--name", "alpha")
    endorsement = (office / "alpha.crt").read_text().partition("-----END CERTIFICATE-----\n")[2]
    (office / "endorsement.pem").write_text(endorsement)
    return office


def standing(hanse, file, status=0):
    done = hanse("certs", "show", file, "--authority", "authority", status=status)
    return done.stdout + done.stderr


def test_openssl_accepts_a_signed_and_a_renewed_certificate_until_it_is_revoked(hanse, office):
    enrol(hanse, "alpha")
    verify = "verify -x509_strict -crl_check -CAfile authority/authority.crt -CRLfile authority/revoked.crl alpha.crt"
    assert "OK" in openssl(verify)
    join(office, "former.crt", "alpha.crt")
    hanse("certs", "renew", "alpha.crt", "--days", 800)
    assert "OK" in openssl(verify)
    openssl(f"x509 -in alpha.crt -checkend {799 * 86400}")

    hanse("certs", "revoke", "alpha")
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        openssl(verify)
    assert "revoked" in refusal.value.stderr
    assert "revoked" in standing(hanse, "former.crt", status=1)
    assert "revoked" in hanse.refusal("certs", "renew", "alpha.crt")
    assert "revoked" in hanse.refusal("certs", "sign", "alpha.csr", "--out", "again.crt")


def test_keys_are_private_and_never_overwritten(hanse, office):
    enrol(hanse, "alpha")
    keys = {key: key.read_bytes() for key in office.rglob("*.key")}
    assert "already exists" in hanse.refusal("certs", "create")
    (office / "alpha.csr").unlink()
    assert "already exists" in hanse.refusal("certs", "request", "alpha")
    assert "already exists" in hanse.refusal("certs", "renew", "alpha.crt", "--out", "alpha.key")
    assert len(keys) == 2
    assert all(key.read_bytes() == content and key.stat().st_mode & 0o077 == 0 for key, content in keys.items())


def test_a_request_cannot_choose_its_role_or_take_a_held_name(hanse, office):
    hanse("certs", "request", "hub", "--role", "coordinator")
    assert "--role coordinator" in hanse.refusal("certs", "sign", "hub.csr")
    enrol(hanse, "alpha")
    for name in ("alpha", "ALPHA"):
        hanse("certs", "request", name, "--out", "other")
        assert "already has a certificate" in hanse.refusal("certs", "sign", f"other/{name}.csr")


def test_revoking_an_old_key_leaves_the_new_one_good(hanse, office):
    enrol(hanse, "alpha")
    hanse("certs", "request", "alpha", "--out", "new")
    hanse("certs", "sign", "new/alpha.csr", "--new-key")
    hanse("certs", "revoke", "alpha.crt")
    assert "revoked" in standing(hanse, "alpha.crt", status=1)
    assert "Good for the bank alpha" in standing(hanse, "new/alpha.crt")


@pytest.mark.parametrize("name", ["../up", "a/b", ".hidden", "two words", "x" * 65, "a,URI:urn:hanse:coordinator:b"])
def test_a_name_that_is_unsafe_in_a_path_is_refused(hanse, office, name):
    assert "letters, digits" in hanse.refusal("certs", "request", name)


def test_a_request_from_other_tools_is_signed_without_its_extensions(hanse, office):
    claims = "-addext subjectAltName=URI:urn:hanse:coordinator:hub -addext basicConstraints=CA:true"
    openssl(f"req -new -nodes -newkey rsa:2048 -keyout b.key -out b.csr -subj /OU=Risk/CN=beta {claims}")
    hanse("certs", "sign", "b.csr")
    assert "Good for the bank beta" in standing(hanse, "b.crt")
    assert "CA:FALSE" in openssl("x509 -text -in b.crt")


def test_a_weak_key_is_refused(hanse, office):
    openssl("req -new -nodes -newkey rsa:1024 -keyout b.key -out b.csr -subj /CN=beta")
    assert "too weak" in hanse.refusal("certs", "sign", "b.csr")


def test_an_endorsement_survives_renewal_on_either_side_until_revoked(hanse, corporate):
    assert "Good for the bank alpha" in standing(hanse, "alpha.crt")
    issue("next", "/O=Corp/CN=fraud.corp.example", "issuing", key=EC)
    join(corporate, "next.crt", "next.pem", "endorsement.pem")
    assert "Good for the bank alpha" in standing(hanse, "next.crt")
    hanse("certs", "renew", "next.crt")
    assert "Good for the bank alpha" in standing(hanse, "next.crt")
    hanse("certs", "revoke", "alpha")
    assert "revoked" in standing(hanse, "next.crt", status=1)


@pytest.mark.parametrize("claim", ["bank:beta", "coordinator:hub"])
def test_a_corporate_authority_cannot_mint_another_name_or_role(hanse, corporate, claim):
    extension = f"subjectAltName=URI:urn:hanse:{claim}"
    issue("same", "/O=Corp/CN=fraud.corp.example", "issuing", key=EC, extension=extension)
    join(corporate, "same.crt", "same.pem", "endorsement.pem")
    assert "Good for the bank alpha" in standing(hanse, "same.crt")

    issue("laptop", "/O=Corp/CN=laptop", "issuing", key=EC, extension=extension)
    join(corporate, "laptop.crt", "laptop.pem", "endorsement.pem")
    assert "was not made for" in standing(hanse, "laptop.crt", status=1)


def test_a_corporate_root_is_not_trusted_outright(hanse, corporate):
    assert "foreign" in standing(hanse, "chain.pem", status=1)
    assert "hanse certs endorse" in hanse.refusal("certs", "show", "chain.pem", "--authority", "root.pem")
    assert "must follow it" in hanse.refusal("certs", "endorse", "host.pem", "--name", "beta")

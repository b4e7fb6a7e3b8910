# shellcheck shell=bash
# Certificates, tokens and kubeconfigs.

new_key() { openssl ecparam -name prime256v1 -genkey -noout -out "$PKI/$1.key"; }

# new_cert NAME SUBJECT [ALTERNATIVE_NAMES]
new_cert() {
  new_key "$1"
  openssl req -x509 -days 30 -key "$PKI/$1.key" -subj "$2" -out "$PKI/$1.crt" \
    -CA "$PKI/ca.crt" -CAkey "$PKI/ca.key" -addext basicConstraints=critical,CA:FALSE \
    -addext extendedKeyUsage=serverAuth,clientAuth ${3:+-addext "subjectAltName=$3"} 2>/dev/null
}

# write_kubeconfig FILE CERT_NAME ADDRESS
write_kubeconfig() {
  cat >"$1" <<END
apiVersion: v1
kind: Config
current-context: test
clusters:
  - name: test
    cluster:
      server: https://$3:$PORT
      certificate-authority-data: $(openssl base64 -A -in "$PKI/ca.crt")
users:
  - name: $2
    user:
      client-certificate-data: $(openssl base64 -A -in "$PKI/$2.crt")
      client-key-data: $(openssl base64 -A -in "$PKI/$2.key")
contexts:
  - name: test
    context: { cluster: test, user: $2 }
END
}

# The administrator has a certificate. Two more contexts use tokens, for tests of RBAC:
# test-viewer has the built-in `view` role and test-nobody has no role.
make_credentials() {
  local user token
  new_key ca
  openssl req -x509 -days 30 -key "$PKI/ca.key" -subj /CN=test-cluster -out "$PKI/ca.crt"
  new_key service-accounts
  new_cert apiserver /CN=kube-apiserver "DNS:localhost,IP:127.0.0.1,IP:127.0.0.2,IP:$NODE_NET.1"
  new_cert admin /O=system:masters/CN=admin
  write_kubeconfig "$DIR/kubeconfig" admin 127.0.0.1
  cp "$DIR/kubeconfig" "$PKI/admin.kubeconfig" # Tests may edit the other copy.
  for user in viewer nobody; do
    token=$(openssl rand -hex 16)
    echo "$token,$user,$user" >>"$PKI/tokens.csv"
    kube config set-credentials "$user" --token "$token" >/dev/null
    kube config set-context "test-$user" --cluster test --user "$user" >/dev/null
  done
}

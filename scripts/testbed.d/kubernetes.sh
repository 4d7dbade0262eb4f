# shellcheck shell=bash
# Starts Kubernetes at a site: the real control plane on its login host, and a stand-in for the kubelet on each node.

# With no node lifecycle controller, nodes need no heartbeat.
controllers=job,ttl-after-finished,garbagecollector,serviceaccount,resourcequota,namespace,podgc
controllers+=,persistentvolume-binder,pvc-protection,pv-protection

# Returns at once, since the API server takes seconds to start. finish_kubernetes does the rest.
start_kubernetes() {
  local folder=$TESTBED/sites/$1/kubernetes
  mkdir "$folder" "$TESTBED/sites/$1/home/.kube"
  # One key serves the API server, the kubelets and the service accounts.
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 -subj "/CN=$1" \
    -addext "subjectAltName=DNS:$1" -keyout "$folder/key.pem" -out "$folder/cert.pem" 2>"$TESTBED/hosts/$1/openssl.log"
  openssl rand -hex 20 >"$folder/admin.token"
  openssl rand -hex 20 >"$folder/tester.token"
  printf '%s\n' "$(<"$folder/admin.token"),admin,admin,system:masters" "$(<"$folder/tester.token"),tester,tester" >"$folder/tokens.csv"
  write_kubeconfig "$1" "$folder" admin >"$TESTBED/sites/$1/home/.kube/config"
  write_kubeconfig "$1" "$folder" tester >"$folder/tester.yaml"
  serve "$1" etcd etcd --data-dir "$folder/etcd" --unsafe-no-fsync \
    --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379
  await "etcd on $1" on "$1" bash -c '</dev/tcp/127.0.0.1/2379'
  # Without the feature gate, kubectl's WebSocket reaches the kubelet as it is, and not as SPDY.
  GOGC=400 serve "$1" kube-apiserver kube-apiserver --etcd-servers http://127.0.0.1:2379 \
    --advertise-address "${address[$1]}" --endpoint-reconciler-type none --service-cluster-ip-range 10.96.0.0/24 \
    --tls-cert-file "$folder/cert.pem" --tls-private-key-file "$folder/key.pem" \
    --token-auth-file "$folder/tokens.csv" --authorization-mode RBAC --service-account-issuer "https://$1:6443" \
    --service-account-key-file "$folder/cert.pem" --service-account-signing-key-file "$folder/key.pem" \
    --kubelet-client-certificate "$folder/cert.pem" --kubelet-client-key "$folder/key.pem" \
    --disable-admission-plugins TaintNodesByCondition --enable-priority-and-fairness=false \
    --feature-gates TranslateStreamCloseWebsocketRequests=false
}

finish_kubernetes() {
  local folder=$TESTBED/sites/$1/kubernetes parts node last=${nodes[$1]##* }
  local client=(--kubeconfig "$TESTBED/sites/$1/home/.kube/config" --leader-elect=false --secure-port 0)
  parts=$(dirname "${BASH_SOURCE[0]}")
  await "the API server on $1" ask_kubernetes "$1" readyz
  serve "$1" kube-controller-manager kube-controller-manager "${client[@]}" --controllers "$controllers"
  serve "$1" kube-scheduler kube-scheduler "${client[@]}"
  for node in ${nodes[$1]}; do
    JAVA_HOME=$site_java serve "$node" kubelet python3 -B "$parts/kubelet/main.py" \
      "$1" "${address[$node]}" $((slots + 1)) "$([[ $node == "$last" ]] && echo 2 || echo 0)"
  done
  write_namespace "$parts/../../docs/kubernetes-role.yaml" | on "$1" kubectl create --validate=false --filename - >/dev/null
  for node in ${nodes[$1]}; do await "the node $node" ask_kubernetes "$1" "api/v1/nodes/$node"; done
  # No Pod is admitted before this.
  await "the controllers on $1" ask_kubernetes "$1" api/v1/namespaces/farflow/serviceaccounts/default
}

# curl starts in a fraction of kubectl's time.
ask_kubernetes() {
  local folder=$TESTBED/sites/$1/kubernetes
  on "$1" curl --disable --silent --show-error --fail --noproxy '*' --max-time 30 --cacert "$folder/cert.pem" \
    --header @- "https://$1:6443/$2" <<<"Authorization: Bearer $(<"$folder/admin.token")" || { sleep 0.1 && false; }
}

# Home gets a context for each site. The first is the current one.
give_home_contexts() {
  mkdir "$TESTBED/sites/home/home/.kube"
  on home env KUBECONFIG="$(for site; do printf %s: "$TESTBED/sites/$site/kubernetes/tester.yaml"; done)" \
    kubectl config view --raw >"$TESTBED/sites/home/home/.kube/config"
}

# write_kubeconfig SITE FOLDER USER
write_kubeconfig() {
  cat <<END
apiVersion: v1
kind: Config
clusters: [{name: '$1', cluster: {server: 'https://$1:6443', certificate-authority-data: $(base64 -w0 "$2/cert.pem")}}]
users: [{name: $3@$1, user: {token: '$(<"$2/$3.token")'}}]
contexts: [{name: '$1', context: {cluster: '$1', user: $3@$1, namespace: farflow}}]
current-context: '$1'
END
}

# write_namespace ROLE_FILE
write_namespace() {
  cat <<END
apiVersion: v1
kind: Namespace
metadata: {name: farflow}
---
$(<"$1")
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: farflow}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: farflow}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: tester}]
END
}

# shellcheck shell=bash
# Sourced at the top of a clone. It installs the package, and etcd, Kubernetes and Helm from
# conda-forge, and puts them all on the PATH.
source cmake/setup.sh

install_packages openssl
kubernetes=$(conda_environment kubernetes kubernetes-server=1.34 kubernetes-client=1.34 etcd kubernetes-helm)
package=$(python_environment)
export PATH=$package/bin:$kubernetes/bin:$PATH PYTHONPATH=$PWD/examples/kubernetes PYTHONDONTWRITEBYTECODE=1

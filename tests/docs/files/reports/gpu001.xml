<?xml version="1.0" ?>
<nvidia_smi_log><gpu><fabric>
<cliqueId>1</cliqueId><clusterUuid>5f0c7e52-9a41-4c6d-b1e8-3d27a90c44f1</clusterUuid>
</fabric></gpu></nvidia_smi_log>

# For each framework of the Kueue resource: its name in Kueue's configuration, and the webhooks it needs.
# "job" stands for mjob.kb.io and vjob.kb.io. Kinds that cannot be suspended are held by gating their pods.
AppWrapper: {integration: workload.codeflare.dev/appwrapper, webhooks: [appwrapper]}
BatchJob: {integration: batch/job, webhooks: [job]}
Deployment: {integration: deployment, webhooks: [deployment, pod]}
JaxJob: {integration: kubeflow.org/jaxjob, webhooks: [jaxjob]}
JobSet: {integration: jobset.x-k8s.io/jobset, webhooks: [jobset]}
LeaderWorkerSet: {integration: leaderworkerset.x-k8s.io/leaderworkerset, webhooks: [leaderworkerset, pod]}
MPIJob: {integration: kubeflow.org/mpijob, webhooks: [mpijob]}
PaddleJob: {integration: kubeflow.org/paddlejob, webhooks: [paddlejob]}
Pod: {integration: pod, webhooks: [pod]}
PyTorchJob: {integration: kubeflow.org/pytorchjob, webhooks: [pytorchjob]}
RayCluster: {integration: ray.io/raycluster, webhooks: [raycluster]}
RayJob: {integration: ray.io/rayjob, webhooks: [rayjob]}
RayService: {integration: ray.io/rayservice, webhooks: [rayservice]}
StatefulSet: {integration: statefulset, webhooks: [statefulset, pod]}
TFJob: {integration: kubeflow.org/tfjob, webhooks: [tfjob]}
TrainJob: {integration: trainer.kubeflow.org/trainjob, webhooks: [trainjob]}
XGBoostJob: {integration: kubeflow.org/xgboostjob, webhooks: [xgboostjob]}

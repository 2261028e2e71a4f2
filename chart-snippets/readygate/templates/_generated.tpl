{{- /*
Generated from the program's own tables by: READYGATE_REGENERATE=1 cargo test --test chart generated
A built-in kind's row is: scope, apiVersion, kind, plural, then any short names.
*/ -}}
{{- define "readygate._builtins" -}}
namespaced v1 Pod pods po
namespaced v1 Service services svc
namespaced v1 Endpoints endpoints ep
namespaced v1 ReplicationController replicationcontrollers rc
namespaced v1 PersistentVolumeClaim persistentvolumeclaims pvc
cluster v1 PersistentVolume persistentvolumes pv
cluster v1 Node nodes no
cluster v1 Namespace namespaces ns
namespaced v1 ConfigMap configmaps cm
namespaced v1 Secret secrets
namespaced v1 ServiceAccount serviceaccounts sa
namespaced v1 Event events ev
namespaced v1 LimitRange limitranges limits
namespaced v1 ResourceQuota resourcequotas quota
namespaced v1 PodTemplate podtemplates
namespaced apps/v1 Deployment deployments deploy
namespaced apps/v1 ReplicaSet replicasets rs
namespaced apps/v1 StatefulSet statefulsets sts
namespaced apps/v1 DaemonSet daemonsets ds
namespaced apps/v1 ControllerRevision controllerrevisions
namespaced batch/v1 Job jobs
namespaced batch/v1 CronJob cronjobs cj
namespaced discovery.k8s.io/v1 EndpointSlice endpointslices
namespaced networking.k8s.io/v1 Ingress ingresses ing
cluster networking.k8s.io/v1 IngressClass ingressclasses
namespaced networking.k8s.io/v1 NetworkPolicy networkpolicies netpol
cluster networking.k8s.io/v1 ServiceCIDR servicecidrs
cluster networking.k8s.io/v1 IPAddress ipaddresses ip
namespaced policy/v1 PodDisruptionBudget poddisruptionbudgets pdb
namespaced autoscaling/v2 HorizontalPodAutoscaler horizontalpodautoscalers hpa
cluster apiregistration.k8s.io/v1 APIService apiservices
cluster apiextensions.k8s.io/v1 CustomResourceDefinition customresourcedefinitions crd crds
namespaced rbac.authorization.k8s.io/v1 Role roles
namespaced rbac.authorization.k8s.io/v1 RoleBinding rolebindings
cluster rbac.authorization.k8s.io/v1 ClusterRole clusterroles
cluster rbac.authorization.k8s.io/v1 ClusterRoleBinding clusterrolebindings
cluster storage.k8s.io/v1 StorageClass storageclasses sc
cluster storage.k8s.io/v1 CSIDriver csidrivers
cluster storage.k8s.io/v1 CSINode csinodes
namespaced storage.k8s.io/v1 CSIStorageCapacity csistoragecapacities
cluster storage.k8s.io/v1 VolumeAttachment volumeattachments
cluster storage.k8s.io/v1 VolumeAttributesClass volumeattributesclasses vac
cluster resource.k8s.io/v1 DeviceClass deviceclasses
namespaced resource.k8s.io/v1 ResourceClaim resourceclaims
namespaced resource.k8s.io/v1 ResourceClaimTemplate resourceclaimtemplates
cluster resource.k8s.io/v1 ResourceSlice resourceslices
namespaced coordination.k8s.io/v1 Lease leases
cluster scheduling.k8s.io/v1 PriorityClass priorityclasses pc
cluster node.k8s.io/v1 RuntimeClass runtimeclasses
cluster certificates.k8s.io/v1 CertificateSigningRequest certificatesigningrequests csr
cluster admissionregistration.k8s.io/v1 MutatingWebhookConfiguration mutatingwebhookconfigurations
cluster admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration validatingwebhookconfigurations
cluster admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy validatingadmissionpolicies
cluster admissionregistration.k8s.io/v1 ValidatingAdmissionPolicyBinding validatingadmissionpolicybindings
cluster flowcontrol.apiserver.k8s.io/v1 FlowSchema flowschemas
cluster flowcontrol.apiserver.k8s.io/v1 PriorityLevelConfiguration prioritylevelconfigurations
{{- end -}}

{{- define "readygate._otherBuiltinGroups" -}}
events.k8s.io internal.apiserver.k8s.io storagemigration.k8s.io
{{- end -}}

{{- define "readygate._kindsInAll" -}}
Pod Service Deployment ReplicaSet StatefulSet DaemonSet Job
{{- end -}}

{{- define "readygate._workloads" -}}
Deployment ReplicaSet ReplicationController StatefulSet DaemonSet Job
{{- end -}}

{{- define "readygate._kindsWithCauses" -}}
Pod Service Endpoints ReplicationController PersistentVolumeClaim ResourceQuota Deployment ReplicaSet StatefulSet DaemonSet Job EndpointSlice Ingress PodDisruptionBudget HorizontalPodAutoscaler ResourceClaim
{{- end -}}

{{- define "readygate._catalogued" -}}
([^.]*template|[^.]*templates|clusterclass|clusterclasses|clusterresourceset|clusterresourcesets|kubeadmcontrolplane|kubeadmcontrolplanes|machine|machinedeployment|machinedeployments|machinedrainrule|machinedrainrules|machinehealthcheck|machinehealthchecks|machinepool|machinepools|machines)\..*\.cluster\.x-k8s\.io
(clusterproviderconfig|clusterproviderconfigs|compositeresourcedefinition|compositeresourcedefinitions|compositionrevision|compositionrevisions|cronoperation|cronoperations|deploymentruntimeconfig|deploymentruntimeconfigs|managedresourceactivationpolicies|managedresourceactivationpolicy|managedresourcedefinition|managedresourcedefinitions|providerconfig|providerconfigs|watchoperation|watchoperations)\..*\.crossplane\.io
(agent|agents|apmserver|apmservers|autoopsagentpolicies|autoopsagentpolicy|beat|beats|elasticmapsserver|elasticmapsservers|elasticsearch|elasticsearchautoscaler|elasticsearchautoscalers|elasticsearches|enterprisesearch|enterprisesearches|kibana|kibanas|logstash|logstashes|packageregistries|packageregistry|stackconfigpolicies|stackconfigpolicy)\..*\.k8s\.elastic\.co
([^.]*)\..*\.services\.k8s\.aws
(bucket|buckets|gitrepositories|gitrepository|helmchart|helmcharts|helmrelease|helmreleases|helmrepositories|helmrepository|imagepolicies|imagepolicy|imagerepositories|imagerepository|imageupdateautomation|imageupdateautomations|kustomization|kustomizations|ocirepositories|ocirepository|receiver|receivers)\..*\.toolkit\.fluxcd\.io
(clusterproviderconfig|clusterproviderconfigs|compositeresourcedefinition|compositeresourcedefinitions|compositionrevision|compositionrevisions|cronoperation|cronoperations|deploymentruntimeconfig|deploymentruntimeconfigs|managedresourceactivationpolicies|managedresourceactivationpolicy|managedresourcedefinition|managedresourcedefinitions|providerconfig|providerconfigs|watchoperation|watchoperations)\..*\.upbound\.io
(azureidentities|azureidentity|azureidentitybinding|azureidentitybindings|azurepodidentityexception|azurepodidentityexceptions)\.aadpodidentity\.k8s\.io
(operatorconfiguration|operatorconfigurations|postgresql|postgresqls|postgresteam|postgresteams)\.acid\.zalan\.do
(certificate|certificaterequest|certificaterequests|certificates|challenge|challenges|clusterissuer|clusterissuers|issuer|issuers|order|orders)\.acme\.cert-manager\.io
(composition|compositions|environmentconfig|environmentconfigs)\.apiextensions\.crossplane\.io
(build|buildconfig|buildconfigs|builds|deploymentconfig|deploymentconfigs|imagestream|imagestreams|route|routes|securitycontextconstraints|securitycontextconstraintses|template|templates)\.apps\.openshift\.io
(clustercompliancereport|clustercompliancereports)\.aquasecurity\.github\.io
(analysisrun|analysisruns|analysistemplate|analysistemplates|application|applications|applicationset|applicationsets|appproject|appprojects|clusteranalysistemplate|clusteranalysistemplates|clusterworkflowtemplate|clusterworkflowtemplates|cronworkflow|cronworkflows|eventbus|eventbuses|eventsource|eventsources|experiment|experiments|rollout|rollouts|sensor|sensors|workflow|workfloweventbinding|workfloweventbindings|workflows|workflowtemplate|workflowtemplates)\.argoproj\.io
(verticalpodautoscaler|verticalpodautoscalers)\.autoscaling\.k8s\.io
(backup|backups|cluster|clusterimagecatalog|clusterimagecatalogs|clusters|database|databaserole|databaseroles|databases|imagecatalog|imagecatalogs|objectstore|objectstores|pooler|poolers|publication|publications|scheduledbackup|scheduledbackups|subscription|subscriptions)\.barmancloud\.cnpg\.io
(sealedsecret|sealedsecrets)\.bitnami\.com
(build|buildconfig|buildconfigs|builds|deploymentconfig|deploymentconfigs|imagestream|imagestreams|route|routes|securitycontextconstraints|securitycontextconstraintses|template|templates)\.build\.openshift\.io
([^.]*|cephcluster|cephclusters|cephcosidriver|cephcosidrivers)\.ceph\.rook\.io
(certificate|certificaterequest|certificaterequests|certificates|challenge|challenges|clusterissuer|clusterissuers|issuer|issuers|order|orders)\.cert-manager\.io
([^.]*envoyconfig|[^.]*envoyconfigs|ciliumbgpadvertisement|ciliumbgpadvertisements|ciliumbgpclusterconfig|ciliumbgpclusterconfigs|ciliumbgpnodeconfigoverride|ciliumbgpnodeconfigoverrides|ciliumbgppeerconfig|ciliumbgppeerconfigs|ciliumbgppeeringpolicies|ciliumbgppeeringpolicy|ciliumcidrgroup|ciliumcidrgroups|ciliumclusterwidenetworkpolicies|ciliumclusterwidenetworkpolicy|ciliumegressgatewaypolicies|ciliumegressgatewaypolicy|ciliumgatewayclassconfig|ciliumgatewayclassconfigs|ciliuml2announcementpolicies|ciliuml2announcementpolicy|ciliumloadbalancerippool|ciliumloadbalancerippools|ciliumlocalredirectpolicies|ciliumlocalredirectpolicy|ciliumnetworkpolicies|ciliumnetworkpolicy|ciliumnodeconfig|ciliumnodeconfigs|ciliumpodippool|ciliumpodippools)\.cilium\.io
(backendconfig|backendconfigs|frontendconfig|frontendconfigs|gcpauthzpolicies|gcpauthzpolicy|gcpbackendpolicies|gcpbackendpolicy|gcpclienttlspolicies|gcpclienttlspolicy|gcpgatewaypolicies|gcpgatewaypolicy|gcproutingextension|gcproutingextensions|gcpservertlspolicies|gcpservertlspolicy|gcpsessionaffinitypolicies|gcpsessionaffinitypolicy|gcptrafficdistributionpolicies|gcptrafficdistributionpolicy|gcptrafficextension|gcptrafficextensions|healthcheckpolicies|healthcheckpolicy|managedcertificate|managedcertificates|serviceattachment|serviceattachments)\.cloud\.google\.com
([^.]*template|[^.]*templates|cluster|clusterclass|clusterclasses|clusterresourceset|clusterresourcesets|clusters|kubeadmcontrolplane|kubeadmcontrolplanes|machine|machinedeployment|machinedeployments|machinedrainrule|machinedrainrules|machinehealthcheck|machinehealthchecks|machinepool|machinepools|machines|machineset|machinesets)\.cluster\.x-k8s\.io
([^.]*)\.constraints\.gatekeeper\.sh
(dtprometheus|dtprometheuses|dynakube|dynakubes|edgeconnect|edgeconnects)\.dynatrace\.com
([^.]*cloudeventsource|[^.]*cloudeventsources|[^.]*triggerauthentication|[^.]*triggerauthentications|scaledjob|scaledjobs|scaledobject|scaledobjects)\.eventing\.keda\.sh
([^.]*)\.extensions\.istio\.io
(clusterexternalsecret|clusterexternalsecrets|clusterpushsecret|clusterpushsecrets|clustersecretstore|clustersecretstores|externalsecret|externalsecrets|pushsecret|pushsecrets|secretstore|secretstores)\.external-secrets\.io
(dnsendpoint|dnsendpoints)\.externaldns\.k8s\.io
(flinkbluegreendeployment|flinkbluegreendeployments|flinkdeployment|flinkdeployments|flinksessionjob|flinksessionjobs|flinkstatesnapshot|flinkstatesnapshots)\.flink\.apache\.org
(flinkcluster|flinkclusters)\.flinkoperator\.k8s\.io
([^.]*policies|[^.]*policy|backend|backends|envoyproxies|envoyproxy|httproutefilter|httproutefilters)\.gateway\.envoyproxy\.io
([^.]*listenerset|[^.]*listenersets|[^.]*policies|[^.]*policy|[^.]*route|[^.]*routes|gateway|gatewayclass|gatewayclasses|gateways|referencegrant|referencegrants|xbackend|xbackends|xmesh|xmeshes)\.gateway\.networking\.k8s\.io
([^.]*listenerset|[^.]*listenersets|[^.]*policies|[^.]*policy|[^.]*route|[^.]*routes|gateway|gatewayclass|gatewayclasses|gateways|referencegrant|referencegrants|xbackend|xbackends|xmesh|xmeshes)\.gateway\.networking\.x-k8s\.io
([^.]*|clusterexternalsecret|clusterexternalsecrets|clusterpushsecret|clusterpushsecrets|clustersecretstore|clustersecretstores|externalsecret|externalsecrets|pushsecret|pushsecrets|secretstore|secretstores)\.generators\.external-secrets\.io
([^.]*|grafana|grafananotificationpolicyroute|grafananotificationpolicyroutes|grafanas)\.grafana\.integreatly\.org
(volumegroupsnapshot|volumegroupsnapshotclass|volumegroupsnapshotclasses|volumegroupsnapshotcontent|volumegroupsnapshotcontents|volumegroupsnapshots|volumesnapshot|volumesnapshotclass|volumesnapshotclasses|volumesnapshotcontent|volumesnapshotcontents|volumesnapshots)\.groupsnapshot\.storage\.k8s\.io
(build|buildconfig|buildconfigs|builds|deploymentconfig|deploymentconfigs|imagestream|imagestreams|route|routes|securitycontextconstraints|securitycontextconstraintses|template|templates)\.image\.openshift\.io
(networkattachmentdefinition|networkattachmentdefinitions)\.k8s\.cni\.cncf\.io
(keycloak|keycloakoidcclient|keycloakoidcclients|keycloakrealmimport|keycloakrealmimports|keycloaks|keycloaksamlclient|keycloaksamlclients)\.k8s\.keycloak\.org
(kafka|kafkabridge|kafkabridges|kafkaconnect|kafkaconnector|kafkaconnectors|kafkaconnects|kafkamirrormaker|kafkamirrormaker2|kafkamirrormaker2s|kafkamirrormakers|kafkanodepool|kafkanodepools|kafkarebalance|kafkarebalances|kafkas|kafkatopic|kafkatopics|kafkauser|kafkausers)\.kafka\.strimzi\.io
([^.]*cloudeventsource|[^.]*cloudeventsources|[^.]*triggerauthentication|[^.]*triggerauthentications|scaledjob|scaledjobs|scaledobject|scaledobjects)\.keda\.sh
([^.]*cleanuppolicies|[^.]*cleanuppolicy|[^.]*deletingpolicies|[^.]*deletingpolicy|clusterpolicies|clusterpolicy|globalcontextentries|globalcontextentry|policies|policy|policyexception|policyexceptions)\.kyverno\.io
(bfdprofile|bfdprofiles|bgpadvertisement|bgpadvertisements|bgppeer|bgppeers|communities|community|configurationstate|configurationstates|ipaddresspool|ipaddresspools|l2advertisement|l2advertisements)\.metallb\.io
(alertmanager|alertmanagerconfig|alertmanagerconfigs|alertmanagers|podmonitor|podmonitors|probe|probes|prometheus|prometheusagent|prometheusagents|prometheuses|prometheusrule|prometheusrules|scrapeconfig|scrapeconfigs|servicemonitor|servicemonitors|thanosruler|thanosrulers)\.monitoring\.coreos\.com
([^.]*monitoring|[^.]*monitorings|[^.]*rules|[^.]*ruleses|operatorconfig|operatorconfigs)\.monitoring\.googleapis\.com
(backendconfig|backendconfigs|frontendconfig|frontendconfigs|gcpauthzpolicies|gcpauthzpolicy|gcpbackendpolicies|gcpbackendpolicy|gcpclienttlspolicies|gcpclienttlspolicy|gcpgatewaypolicies|gcpgatewaypolicy|gcproutingextension|gcproutingextensions|gcpservertlspolicies|gcpservertlspolicy|gcpsessionaffinitypolicies|gcpsessionaffinitypolicy|gcptrafficdistributionpolicies|gcptrafficdistributionpolicy|gcptrafficextension|gcptrafficextensions|healthcheckpolicies|healthcheckpolicy|managedcertificate|managedcertificates|serviceattachment|serviceattachments)\.networking\.gke\.io
([^.]*)\.networking\.istio\.io
(clustercatalog|clustercatalogs|clusterextension|clusterextensions)\.olm\.operatorframework\.io
(catalogsource|catalogsources|clusterserviceversion|clusterserviceversions|installplan|installplans|operatorgroup|operatorgroups|subscription|subscriptions)\.operators\.coreos\.com
(operation|operations)\.ops\.crossplane\.io
([^.]*revision|[^.]*revisions|configuration|configurations|controllerconfig|controllerconfigs|function|functions|imageconfig|imageconfigs|provider|providers)\.pkg\.crossplane\.io
([^.]*cleanuppolicies|[^.]*cleanuppolicy|[^.]*deletingpolicies|[^.]*deletingpolicy|[^.]*policies|[^.]*policy|globalcontextentries|globalcontextentry|policyexception|policyexceptions)\.policies\.kyverno\.io
(backup|backups|cluster|clusterimagecatalog|clusterimagecatalogs|clusters|database|databaserole|databaseroles|databases|imagecatalog|imagecatalogs|objectstore|objectstores|pooler|poolers|publication|publications|scheduledbackup|scheduledbackups|subscription|subscriptions)\.postgresql\.cnpg\.io
(binding|bindings|exchange|exchanges|federation|federations|operatorpolicies|operatorpolicy|permission|permissions|policies|policy|queue|queues|rabbitmqcluster|rabbitmqclusters|schemareplication|schemareplications|shovel|shovels|superstream|superstreams|topicpermission|topicpermissions|user|users|vhost|vhosts)\.rabbitmq\.com
(raycluster|rayclusters|raycronjob|raycronjobs|rayjob|rayjobs|rayservice|rayservices)\.ray\.io
(build|buildconfig|buildconfigs|builds|deploymentconfig|deploymentconfigs|imagestream|imagestreams|route|routes|securitycontextconstraints|securitycontextconstraintses|template|templates)\.route\.openshift\.io
(secretproviderclass|secretproviderclasses)\.secrets-store\.csi\.x-k8s\.io
([^.]*)\.security\.istio\.io
(build|buildconfig|buildconfigs|builds|deploymentconfig|deploymentconfigs|imagestream|imagestreams|route|routes|securitycontextconstraints|securitycontextconstraintses|template|templates)\.security\.openshift\.io
([^.]*|adoptedresource|adoptedresources|fieldexport|fieldexports|iamroleselector|iamroleselectors)\.services\.k8s\.aws
(configuration|configurations|domainmapping|domainmappings|revision|revisions|route|routes|service|services)\.serving\.knative\.dev
(volumegroupsnapshot|volumegroupsnapshotclass|volumegroupsnapshotclasses|volumegroupsnapshotcontent|volumegroupsnapshotcontents|volumegroupsnapshots|volumesnapshot|volumesnapshotclass|volumesnapshotclasses|volumesnapshotcontent|volumesnapshotcontents|volumesnapshots)\.snapshot\.storage\.k8s\.io
(scheduledsparkapplication|scheduledsparkapplications|sparkapplication|sparkapplications|sparkconnect|sparkconnects)\.sparkoperator\.k8s\.io
([^.]*)\.telemetry\.istio\.io
(build|buildconfig|buildconfigs|builds|deploymentconfig|deploymentconfigs|imagestream|imagestreams|route|routes|securitycontextconstraints|securitycontextconstraintses|template|templates)\.template\.openshift\.io
(constrainttemplate|constrainttemplates)\.templates\.gatekeeper\.sh
(backup|backups|backupstoragelocation|backupstoragelocations|restore|restores|schedule|schedules|volumesnapshotlocation|volumesnapshotlocations)\.velero\.io
{{- end -}}

{{- define "readygate._targetKeys" -}}
kind apiVersion name namespace selector fieldSelector sameNode clusterScoped for forAny failOn revision minObjects minReplicas assumeDoneAfter url headers followRedirects caFile certFile keyFile insecure manifest recursive compare skip
{{- end -}}

{{- define "readygate._variables" -}}
WAIT_FOR WAIT_FOR_FILE WAIT_RULES WAIT_RULES_FILE WAIT_TIMEOUT WAIT_NAMESPACE WAIT_WATCH_TIMEOUT WAIT_PROBE_INTERVAL WAIT_STABLE_FOR WAIT_SETTLE WAIT_FAIL_FAST WAIT_FAIL_STUCK_AFTER WAIT_EXPLAIN WAIT_FOLLOW_LOGS WAIT_OUTPUT WAIT_OUTPUT_FILE WAIT_REPORT WAIT_LOG_FORMAT WAIT_LOG_LEVEL
{{- end -}}

{{- define "readygate._version" -}}
0.3.0
{{- end -}}

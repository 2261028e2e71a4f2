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

{{- define "readygate._targetKeys" -}}
kind apiVersion name namespace selector fieldSelector sameNode clusterScoped for forAny failOn minObjects minReplicas assumeDoneAfter url headers followRedirects caFile certFile keyFile insecure manifest recursive compare skip
{{- end -}}

{{- define "readygate._variables" -}}
WAIT_FOR WAIT_FOR_FILE WAIT_RULES WAIT_RULES_FILE WAIT_TIMEOUT WAIT_NAMESPACE WAIT_WATCH_TIMEOUT WAIT_PROBE_INTERVAL WAIT_STABLE_FOR WAIT_SETTLE WAIT_FAIL_FAST WAIT_FAIL_STUCK_AFTER WAIT_EXPLAIN WAIT_FOLLOW_LOGS WAIT_OUTPUT WAIT_OUTPUT_FILE WAIT_REPORT WAIT_LOG_FORMAT WAIT_LOG_LEVEL
{{- end -}}

{{- define "readygate._version" -}}
0.2.0
{{- end -}}

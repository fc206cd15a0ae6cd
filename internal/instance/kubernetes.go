package instance

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/statehook/statehook/internal/pgpod"
)

const leaseDuration = 15 * time.Second

// apiServer uses client-go's plain REST client. The typed ones would load every Kubernetes type into each Pod.
type apiServer struct {
	client                  rest.Interface
	namespace, cluster, pod string

	// A holder's time is up when its Lease has not changed for the duration, by our own clock.
	seenVersion string
	seenAt      time.Time
}

// InCluster reaches the API server with the Pod's service account.
func InCluster() (Kubernetes, error) {
	config, err := rest.InClusterConfig()
	if err != nil {
		return nil, err
	}
	return newAPIServer(config, os.Getenv(pgpod.EnvNamespace), os.Getenv(pgpod.EnvCluster), os.Getenv(pgpod.EnvPodName))
}

func newAPIServer(config *rest.Config, namespace, cluster, pod string) (*apiServer, error) {
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, corev1.SchemeGroupVersion)
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.UnversionedRESTClientFor(config)
	return &apiServer{client: client, namespace: namespace, cluster: cluster, pod: pod}, err
}

func (a *apiServer) leaseRequest(verb string) *rest.Request {
	return a.client.Verb(verb).AbsPath("/apis/coordination.k8s.io/v1/namespaces", a.namespace, "leases", a.cluster)
}

func (a *apiServer) podRequest(request *rest.Request) *rest.Request {
	return request.AbsPath("/api/v1/namespaces", a.namespace, "pods", a.pod)
}

func get[T any](ctx context.Context, request *rest.Request) (*T, error) {
	result, object := request.Do(ctx), new(T)
	if err := result.Error(); err != nil {
		return object, err
	}
	body, _ := result.Raw()
	return object, json.Unmarshal(body, object)
}

func send(ctx context.Context, request *rest.Request, body any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return request.Body(encoded).Do(ctx).Error()
}

// putLease also creates one. Unlike a POST, a PUT carries a name that the Role can restrict.
func (a *apiServer) putLease(ctx context.Context, lease *coordinationv1.Lease) error {
	return send(ctx, a.leaseRequest("PUT").SetHeader("Content-Type", runtime.ContentTypeJSON), lease)
}

func holderOf(lease *coordinationv1.Lease) string {
	if lease.Spec.HolderIdentity == nil {
		return ""
	}
	return *lease.Spec.HolderIdentity
}

func (a *apiServer) Claim(ctx context.Context) error {
	lease, err := get[coordinationv1.Lease](ctx, a.leaseRequest("GET"))
	if apierrors.IsNotFound(err) {
		lease.ObjectMeta, err = metav1.ObjectMeta{Name: a.cluster, Labels: map[string]string{pgpod.ClusterLabel: a.cluster}}, nil
	}
	if err != nil {
		return err
	}
	if lease.Labels[pgpod.ClusterLabel] != a.cluster {
		return fmt.Errorf("the Lease %s is not statehook's; remove it, or give the Cluster another name", a.cluster)
	}
	if lease.ResourceVersion != a.seenVersion {
		a.seenVersion, a.seenAt = lease.ResourceVersion, time.Now()
	}
	now := metav1.NowMicro()
	if holder := holderOf(lease); holder != a.pod {
		if holder != "" && time.Since(a.seenAt) < leaseDuration {
			return HeldError(holder)
		}
		if lease.OwnerReferences, err = a.clusterAsOwner(ctx); err != nil {
			return err
		}
		lease.Spec.HolderIdentity, lease.Spec.AcquireTime = &a.pod, &now
	}
	lease.Spec.RenewTime, lease.Spec.LeaseDurationSeconds = &now, new(int32(leaseDuration/time.Second))
	return a.putLease(ctx, lease)
}

// clusterAsOwner makes the Lease go with the Cluster.
func (a *apiServer) clusterAsOwner(ctx context.Context) ([]metav1.OwnerReference, error) {
	pod, err := get[metav1.PartialObjectMetadata](ctx, a.podRequest(a.client.Get()))
	if owner := metav1.GetControllerOf(pod); owner != nil {
		return []metav1.OwnerReference{{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name, UID: owner.UID}}, err
	}
	return nil, err
}

func (a *apiServer) Release(ctx context.Context) error {
	lease, err := get[coordinationv1.Lease](ctx, a.leaseRequest("GET"))
	if err != nil || holderOf(lease) != a.pod {
		return err
	}
	lease.Spec.HolderIdentity = nil
	return a.putLease(ctx, lease)
}

func (a *apiServer) Publish(ctx context.Context, report Report) error {
	pod, err := get[metav1.PartialObjectMetadata](ctx, a.podRequest(a.client.Get()))
	if err != nil {
		return err
	}
	role := ""
	if report.Primary {
		role = pgpod.Primary
	}
	labels := changes(pod.Labels, map[string]string{pgpod.RoleLabel: role, pgpod.ShortRoleLabel: role})
	annotations := changes(pod.Annotations, map[string]string{pgpod.AppliedAnnotation: report.Applied, pgpod.ProblemAnnotation: report.Problem})
	if len(labels)+len(annotations) == 0 {
		return nil
	}
	return send(ctx, a.podRequest(a.client.Patch(types.MergePatchType)), map[string]any{"metadata": map[string]any{"labels": labels, "annotations": annotations}})
}

// changes returns a merge patch, in which an empty wanted value removes its key.
func changes(current, wanted map[string]string) map[string]*string {
	patch := map[string]*string{}
	for key, value := range wanted {
		if current[key] != value && value == "" {
			patch[key] = nil
		} else if current[key] != value {
			patch[key] = &value
		}
	}
	return patch
}

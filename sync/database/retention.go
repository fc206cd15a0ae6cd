package database

import (
	"fmt"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/internal/service/handover"
	"github.com/statehook/statehook/internal/service/podspec"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// Under the policy Retain, a Database's Secrets outlive it as a Cluster's do, so that applications keep their
// passwords. The next Database of the same name takes them over with a Job.

// managerUID is the user of statehook's image.
const managerUID = 65532

// adoptionPatience is how long the Job may take, with the pull of its image, before a person is called.
const adoptionPatience = 5 * time.Minute

// retainSecrets gives the Secrets the owners that the deletion policy calls for, whatever becomes of the server.
func retainSecrets(req *Request, res *mc.Response) {
	policy := req.Parent.Spec.DeletionPolicy
	owners, known := cluster.SecondOwners(req.Observed, policy)
	if !known {
		return
	}
	cluster.SetOwners(req.Observed, res, mc.Secrets, owners)
	for _, secret := range mc.Secrets.Children(req.Observed) {
		cluster.AwaitRetention(res, policy, secret)
	}
}

// Adopt takes over the Secrets that an earlier Database of the same name has left. No SQL runs meanwhile, so the
// passwords in them stay good.
func (s Syncer) Adopt(req *Request, res *mc.Response, unclaimed []mc.Leftover) {
	// A Job's name must fit into a label, and a dot in it may not be followed by a dash.
	name := fmt.Sprintf("%.50s-adopt-%.5s", strings.ReplaceAll(req.Parent.Name, ".", "-"), req.Parent.UID)
	byHand := req.HandOverCommand(unclaimed)
	if s.OperatorImage == "" {
		res.Stall(mc.ConditionChildrenOwned, mc.ReasonUnclaimedChildren,
			"An earlier Database of this name left objects behind. Hand them to this one: %s", byHand)
		return
	}

	res.Want(handover.Access(metav1.ObjectMeta{Name: name}, req.Parent.Namespace, unclaimed)...)
	res.Wait(mc.ConditionChildrenOwned, ReasonAdopting,
		"Waiting for Job %s to hand over what an earlier Database of this name left behind. "+
			"If it cannot run, do its work by hand: %s", name, byHand)
	switch job := mc.Jobs.Child(req.Observed, name); {
	case job == nil:
		res.Want(s.adoptionJob(req, name, unclaimed))
	case mc.JobSucceeded(job):
		// If anything is still left over without it, the next sync starts another Job.
		res.Release(job)
	case mc.JobFailed(job):
		res.Stall(mc.ConditionChildrenOwned, mc.ReasonUnclaimedChildren,
			"Job %s failed. Delete it to try again, or do its work by hand: %s", name, byHand)
	case req.Now.Sub(job.CreationTimestamp.Time) >= adoptionPatience:
		res.Stall(mc.ConditionChildrenOwned, mc.ReasonUnclaimedChildren,
			"Job %[1]s has not ended in time; `kubectl -n %[2]s describe job/%[1]s` and its Pod show why. "+
				"You can do its work by hand: %[3]s", name, req.Parent.Namespace, byHand)
	default:
		res.ResyncAfter(adoptionPatience)
	}
}

func (s Syncer) adoptionJob(req *Request, name string, unclaimed []mc.Leftover) *batchv1.Job {
	container := handover.Container(s.OperatorImage, req.Parent.UID, unclaimed)
	// A Database has no field for these, and a namespace with a quota refuses a Pod without them.
	amounts := corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse("100m"),
		corev1.ResourceMemory: resource.MustParse("128Mi"),
	}
	container.Resources = corev1.ResourceRequirements{Requests: amounts, Limits: amounts}
	user := podspec.User{UID: managerUID, GID: managerUID}
	if assigned, isAssigned := podspec.AssignedUser(req.Observed, req.Parent.Namespace); isAssigned && s.AssignedUsers {
		user = assigned
	}
	pod := corev1.PodSpec{
		ServiceAccountName: name,
		EnableServiceLinks: new(false),
		RestartPolicy:      corev1.RestartPolicyNever,
		SecurityContext:    podspec.PodSecurity(user.UID, user.GID),
		Containers:         []corev1.Container{container},
	}
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: pod}},
	}
}

// endAdoption deletes the Job and its rights. A Database has no other children of these kinds.
func endAdoption(req *Request, res *mc.Response) {
	releaseAll(req, res, mc.Jobs)
	releaseAll(req, res, mc.ServiceAccounts)
	releaseAll(req, res, mc.Roles)
	releaseAll(req, res, mc.RoleBindings)
}

func releaseAll[T mc.Object](req *Request, res *mc.Response, kind mc.Type[T]) {
	for _, child := range kind.Children(req.Observed) {
		res.Release(child)
	}
}

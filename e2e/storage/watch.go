//go:build e2e

package main

import (
	"context"
	"log/slog"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// watch syncs each claim and volume whenever it changes, until the context ends.
func (p *provisioner) watch(ctx context.Context) error {
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[cache.ObjectName]())
	context.AfterFunc(ctx, queue.ShutDown)
	enqueue := func(object any) { queue.Add(cache.MetaObjectToName(object.(metav1.Object))) }
	for resource, kind := range map[string]runtime.Object{
		"persistentvolumeclaims": &corev1.PersistentVolumeClaim{},
		"persistentvolumes":      &corev1.PersistentVolume{},
	} {
		_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: cache.NewListWatchFromClient(p.core.RESTClient(), resource, metav1.NamespaceAll, fields.Everything()),
			ObjectType:    kind,
			Handler:       cache.ResourceEventHandlerFuncs{AddFunc: enqueue, UpdateFunc: func(_, object any) { enqueue(object) }},
		})
		go informer.RunWithContext(ctx)
	}
	for {
		name, stopped := queue.Get()
		if stopped {
			return nil
		}
		if err := p.sync(ctx, name); err != nil {
			slog.Warn("will try again", "object", name, "error", err)
			queue.AddRateLimited(name)
		} else {
			queue.Forget(name)
		}
		queue.Done(name)
	}
}

// sync tells the two kinds apart by the namespace, which only claims have.
func (p *provisioner) sync(ctx context.Context, name cache.ObjectName) error {
	if name.Namespace == "" {
		return p.syncVolume(ctx, name.Name)
	}
	return p.syncClaim(ctx, name.Namespace, name.Name)
}

package instance

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/testproc"
)

// testSite is a Cluster that can follow another, and plays its hooks.
type testSite struct {
	cluster
	t       *testing.T
	name    string
	service *siteService
	// archive is nil for a site without one.
	archive *v1alpha1.ObjectStore
	store   *pgtest.Store
}

// siteService is a site's -rw Service. It leads to the holder of the Lease, while that has the primary's label.
type siteService struct {
	port    int
	isCut   atomic.Bool
	hosts   sync.Map
	streams sync.Map
}

func (s *testSite) serve() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(s.t, err)
	s.service = &siteService{port: listener.Addr().(*net.TCPAddr).Port}
	s.t.Cleanup(func() {
		_ = listener.Close()
		s.service.cut()
	})
	for _, p := range s.cluster {
		s.service.hosts.Store(p.Instance, net.JoinHostPort(p.Host, strconv.Itoa(p.PostgresPort)))
	}
	api := s.cluster[0].api
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go s.service.forward(api, client)
		}
	}()
}

func (s *siteService) forward(api fileKubernetes, client net.Conn) {
	defer client.Close()
	s.streams.Store(client, true)
	defer s.streams.Delete(client)
	if s.isCut.Load() {
		_, _ = io.Copy(io.Discard, client)
		return
	}
	lease, _ := api.ReadLease(context.Background())
	var holder published
	address, exists := s.hosts.Load(lease.Holder)
	if !exists || api.read(lease.Holder, &holder) != nil || holder.Role != contract.Primary {
		return
	}
	server, err := net.Dial("tcp", address.(string))
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

// cut ends all connections, and has new ones hang.
func (s *siteService) cut() {
	s.isCut.Store(true)
	for client := range s.streams.Range {
		_ = client.(net.Conn).Close()
	}
}

// newSite accepts writes. store may be nil.
func newSite(t *testing.T, replicas int, store func(*testing.T) *pgtest.Store) *testSite {
	t.Helper()
	s := &testSite{cluster: newCluster(t, replicas), t: t, name: "east"}
	s.serve()
	if store != nil {
		s.useArchive(store(t))
	}
	return s
}

func (s *testSite) useArchive(store *pgtest.Store) {
	s.store = store
	s.archive = store.Spec.Named(s.name)
	s.change(func(p pod) {
		store.Admit(p.Pod)
		p.Spec.Backup.BarmanObjectStore = s.archive
	})
	for _, p := range s.cluster {
		p.awaitArchive(func(report contract.ArchiveReport) bool { return report.Checked })
	}
}

// byService reaches the site as another Cluster would, with the replicas' certificate.
func (s *testSite) byService() *v1alpha1.ExternalCluster {
	return &v1alpha1.ExternalCluster{
		Name: s.name,
		ConnectionParameters: map[string]string{
			"host": "127.0.0.1", "port": strconv.Itoa(s.service.port),
			"user": contract.ReplicationRole, "sslmode": "verify-ca", "connect_timeout": "2",
		},
		SSLCert:     &v1alpha1.KeyRef{Name: "other", Key: contract.ReplicationCertFile},
		SSLKey:      &v1alpha1.KeyRef{Name: "other", Key: contract.ReplicationKeyFile},
		SSLRootCert: &v1alpha1.KeyRef{Name: "other", Key: contract.CAFile},
	}
}

// directly has no Service in between, so a server that is down refuses the connection.
func (s *testSite) directly() *v1alpha1.ExternalCluster {
	source := s.byService()
	source.ConnectionParameters["port"] = strconv.Itoa(s.cluster[0].PostgresPort)
	source.ConnectionParameters["host"] = s.cluster[0].Host
	return source
}

func (s *testSite) byArchive() *v1alpha1.ExternalCluster {
	return &v1alpha1.ExternalCluster{Name: s.name, BarmanObjectStore: s.archive}
}

func (s *testSite) byBoth() *v1alpha1.ExternalCluster {
	source := s.byService()
	source.BarmanObjectStore = s.archive
	return source
}

// trust hands a Pod the Secrets with which it logs in to the site.
func (s *testSite) trust(p pod) {
	for _, key := range []string{contract.ReplicationCertFile, contract.ReplicationKeyFile, contract.CAFile} {
		p.Files[contract.SecretFile(v1alpha1.KeyRef{Name: "other", Key: key})] = s.cluster[0].Files[key]
	}
}

// newFollower clones the site into a replica cluster with an authority of its own, which follows that source.
func (s *testSite) newFollower(instances int, source *v1alpha1.ExternalCluster) *testSite {
	const firstSerial = 11
	first := s.cluster[0].apart(firstSerial)
	first.Files = maps.Clone(first.Files)
	first.IssueCertificates()
	first.MetricsPort = testproc.FreePort(s.t)
	s.trust(first)
	first.Spec.Backup.BarmanObjectStore = nil
	first.Spec.ExternalClusters = []v1alpha1.ExternalCluster{*s.byService()}
	first.Spec.Bootstrap = v1alpha1.Bootstrap{PgBaseBackup: &v1alpha1.PgBaseBackup{
		Source: s.name, Application: v1alpha1.Application{Database: pgtest.AppName},
	}}
	first.Spec.ReplicaCluster = &v1alpha1.ReplicaCluster{Source: s.name}
	first.Spec.PrimaryLease = v1alpha1.PrimaryLease{LeaseDurationSeconds: 6}
	first.Plan.Site = contract.SitePlan{Epoch: contract.NextEpoch(0, time.Now()), Follow: true, Source: source}
	for serial := firstSerial + 1; serial < firstSerial+instances; serial++ {
		first.Plan.Joining = append(first.Plan.Joining, fmt.Sprint("pg-", serial))
	}
	first.WriteInput()
	require.Zero(s.t, first.Do("clone"), first.Log())
	first.start()
	first.awaitPrimary()

	follower := &testSite{cluster: cluster{first}, t: s.t, name: "west"}
	for serial := firstSerial + 1; serial < firstSerial+instances; serial++ {
		replica := pod{first.Sibling(serial), s.t, first.api}
		replica.InstallManager()
		require.Zero(s.t, replica.Do("join"), replica.Log())
		follower.cluster = append(follower.cluster, replica)
	}
	follower.change(func(p pod) {
		p.Plan.Members = append([]string{first.Instance}, p.Plan.Joining...)
		p.Plan.Joining = nil
	})
	for _, replica := range follower.cluster[1:] {
		replica.start()
	}
	follower.serve()
	follower.awaitHealthy()
	s.change(follower.trust)
	return follower
}

func (s *testSite) changePlan(edit func(*contract.SitePlan)) {
	plan := s.cluster[0].Plan.Site
	edit(&plan)
	s.change(func(p pod) { p.Plan.Site = plan })
}

func (s *testSite) follow(source *v1alpha1.ExternalCluster) {
	s.changePlan(func(plan *contract.SitePlan) {
		*plan = contract.SitePlan{Epoch: contract.NextEpoch(plan.Epoch, time.Now()), Follow: true, Source: source}
	})
}

func (s *testSite) promote(token string) {
	s.changePlan(func(plan *contract.SitePlan) {
		plan.Epoch = contract.NextEpoch(plan.Epoch, time.Now())
		plan.Follow = false
		plan.PromotionToken = token
	})
}

func (s *testSite) acceptLoss() {
	s.changePlan(func(plan *contract.SitePlan) { plan.AcceptLoss = true })
}

// awaitHolder returns the holder of the Lease, once its report is as awaited.
func (s *testSite) awaitHolder(awaited func(published) bool) (pod, published) {
	s.t.Helper()
	var state published
	for deadline := time.Now().Add(pgtest.Patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		for _, p := range s.cluster {
			if p.Instance != p.lease().Holder {
				continue
			}
			state = published{}
			require.NoError(s.t, p.api.read(p.Instance, &state))
			if state.Role == contract.Primary && awaited(state) {
				return p, state
			}
		}
	}
	require.FailNow(s.t, "the holder's report is not as awaited", "%s: %+v", s.name, state)
	return pod{}, state
}

func (s *testSite) awaitReport(awaited func(contract.SiteReport) bool) contract.SiteReport {
	s.t.Helper()
	_, state := s.awaitHolder(func(state published) bool { return awaited(state.Site) })
	return state.Site
}

func (s *testSite) awaitFeed(feed contract.Feed) pod {
	s.t.Helper()
	holder, _ := s.awaitHolder(func(state published) bool { return state.Site.Feed == feed && state.Problem == "" })
	return holder
}

func (s *testSite) awaitToken() string {
	s.t.Helper()
	return s.awaitReport(func(report contract.SiteReport) bool { return report.DemotionToken != "" }).DemotionToken
}

// awaitPromoted then takes the source out of the plan, as the hooks do.
func (s *testSite) awaitPromoted() pod {
	s.t.Helper()
	epoch := s.cluster[0].Plan.Site.Epoch
	holder, _ := s.awaitHolder(func(state published) bool { return state.Site.Epoch == epoch && state.Timeline != 0 })
	s.changePlan(func(plan *contract.SitePlan) { *plan = contract.SitePlan{Epoch: epoch} })
	return holder
}

// writeTo adds rows on whichever instance takes them, until stop is called. That returns the acknowledged ones.
func writeTo(t *testing.T, pods cluster) (stop func() []int) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	var acknowledged []int
	var writer sync.WaitGroup
	writer.Go(func() {
		for id := 100; flow.Pause(ctx, 20*time.Millisecond) == nil; {
			for _, p := range pods {
				id++
				if p.Execute(ctx, fmt.Sprintf("INSERT INTO public.items VALUES (%d)", id)) == nil {
					acknowledged = append(acknowledged, id)
				}
			}
		}
	})
	return func() []int {
		cancel()
		writer.Wait()
		return acknowledged
	}
}

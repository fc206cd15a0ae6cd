package source

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/limits"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// leaseTimeout keeps an API server that hangs from delaying the next try of the Service.
const leaseTimeout = time.Second

// Primary says how to find the Cluster's own primary.
type Primary struct {
	// Service is the host name that leads to it.
	Service string
	// ReadLease may be nil. The Lease has a new primary's address a second or two before the Service does.
	ReadLease func(context.Context) (election.Lease, error)
}

// Await returns the primary, once it lets a replica in.
func (p Primary) Await(ctx context.Context, layout postgres.Layout) (Server, error) {
	var host string
	try := func(ctx context.Context) (err error) {
		host, err = p.find(ctx, layout)
		return err
	}
	if err := await(ctx, "the primary", limits.Primary, try); err != nil {
		return Server{}, err
	}
	return Server{connInfo: layout.PeerConnInfo(host) + " " + pgtext.ConnInfo(keepAlives)}, nil
}

// find fails with the Service's error, since that is the way that must work in the end.
func (p Primary) find(ctx context.Context, layout postgres.Layout) (host string, err error) {
	conn, err := logIn(ctx, layout.PeerConnInfo(p.Service))
	if err == nil {
		return p.Service, conn.Close(ctx)
	}
	if address, leaseErr := p.findByLease(ctx, layout); leaseErr == nil {
		return address, nil
	}
	return "", err
}

const systemOfPrimary = "SELECT system_identifier FROM pg_control_system() WHERE NOT pg_is_in_recovery()"

var errNoHolder = errors.New("the Lease leads to no primary")

// findByLease checks who answers, because the address in an old Lease may be another Pod's by now.
func (p Primary) findByLease(ctx context.Context, layout postgres.Layout) (address string, err error) {
	if p.ReadLease == nil {
		return "", errNoHolder
	}
	leaseCtx, cancel := context.WithTimeout(ctx, leaseTimeout)
	defer cancel()
	lease, err := p.ReadLease(leaseCtx)
	if isPromoted := lease.Timeline != 0 && lease.Address != ""; err != nil || !isPromoted {
		return "", errors.Join(errNoHolder, err)
	}

	conn, err := logIn(ctx, layout.PeerConnInfo(lease.Address))
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.Exec(ctx, systemOfPrimary).ReadAll()
	if err != nil || len(results[0].Rows) == 0 || string(results[0].Rows[0][0]) != lease.System {
		return "", errors.Join(errNoHolder, err)
	}
	return lease.Address, nil
}

func logIn(ctx context.Context, connInfo string) (*pgconn.PgConn, error) {
	config, err := pgconn.ParseConfig(connInfo)
	if err != nil {
		return nil, err
	}
	// A Service without endpoints may drop packets, and TCP would then back off for seconds.
	dialer := &net.Dialer{Timeout: 500 * time.Millisecond}
	config.DialFunc = dialer.DialContext
	return postgres.ConnectPeer(ctx, config)
}

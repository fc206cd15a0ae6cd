package election_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/statehook/statehook/internal/manager/election"
)

// These cases are too rare for the model's histories to meet them reliably.

// standbyView is what pg-2 sees of a silent primary, with pg-3 as the other voter.
func standbyView() election.View {
	record := election.Record{
		Holder: "pg-1", Pod: "1", Address: "pg-1", System: "1", Timeline: 1,
		Roster: []string{"pg-2", "pg-3"}, Quorum: 1,
	}
	return election.View{
		Now:     time.Unix(1, 0),
		Lease:   election.Lease{Record: record, Version: "7"},
		Members: []string{"pg-1", "pg-2", "pg-3"},
		Quorum:  1,
		Self:    election.Facts{System: "1", LSN: 100, PositionIsFinal: true},
		Ballots: map[string]election.Ballot{"pg-3": {Version: "7", LSN: 90}},
	}
}

func decisionAfter(expiries int, v election.View) (decision election.Decision) {
	node := election.Node{Name: "pg-2", Pod: "2"}
	for range expiries + 1 {
		decision, v.Now = node.Decide(v), v.Now.Add(election.DefaultTiming.Duration)
	}
	return decision
}

func TestWhoMayClaimTheLease(t *testing.T) {
	for name, tc := range map[string]struct {
		change   func(*election.View)
		expiries int
		claims   bool
		waiting  string
	}{
		"the furthest":          {func(*election.View) {}, 1, true, ""},
		"not one that is unfit": {func(v *election.View) { v.Self.Ineligible = true }, 2, false, ""},
		"not on an old ballot": {func(v *election.View) {
			v.Ballots["pg-3"] = election.Ballot{Version: "6"}
		}, 2, false, "may be on pg-3 alone"},
		"not one that is behind": {func(v *election.View) { v.Self.LSN = 80 }, 2, false, "may be on pg-3 alone"},
		"without a standby that no commit relies on": {func(v *election.View) {
			v.Ballots, v.Lease.Asynchronous = nil, []string{"pg-3"}
		}, 2, true, ""},
		"not within the delay": {func(v *election.View) { v.FailoverDelay = time.Second }, 1, false, "failoverDelay"},
		"but after it":         {func(v *election.View) { v.FailoverDelay = time.Second }, 2, true, ""},
		"not within the Lease's own duration": {func(v *election.View) {
			v.Lease.Timing.Duration = time.Minute
		}, 2, false, ""},
		"second, without quorum":  {func(v *election.View) { v.Self.LSN, v.Lease.Quorum = 80, 0 }, 1, false, ""},
		"unless the first is off": {func(v *election.View) { v.Self.LSN, v.Lease.Quorum = 80, 0 }, 2, true, ""},
	} {
		view := standbyView()
		tc.change(&view)
		decision := decisionAfter(tc.expiries, view)
		assert.Equal(t, tc.claims, decision.Write != nil, name)
		assert.Contains(t, decision.Waiting, tc.waiting, name)
	}
}

func TestOfTwoWithTheSameWALTheOneThatHasReplayedItWins(t *testing.T) {
	for name, tc := range map[string]struct {
		own, others uint64
		claims      bool
	}{
		"the name decides among equals":    {100, 100, true},
		"the other has replayed more":      {50, 100, false},
		"the other's manager does not say": {50, 0, true},
	} {
		view := standbyView()
		view.Self.Replayed, view.Ballots["pg-3"] = tc.own, election.Ballot{Version: "7", LSN: 100, Replayed: tc.others}
		assert.Equal(t, tc.claims, decisionAfter(1, view).Write != nil, name)
	}

	t.Log("After a shutdown, one that has WAL to replay gives the others a moment")
	view := standbyView()
	view.Lease.Final, view.Self.Replayed = 90, 100
	assert.NotNil(t, decisionAfter(0, view).Write)
	view.Self.Replayed = 50
	assert.Nil(t, decisionAfter(0, view).Write)
	assert.NotNil(t, decisionAfter(1, view).Write)
}

func TestANewManagerFollowsOnlyAPrimaryThatItHasSeenRenew(t *testing.T) {
	view, node := standbyView(), election.Node{Name: "pg-2"}
	assert.Equal(t, election.Wait, node.Decide(view).Order.Role, "its predecessor's ballot may still count")
	view.Lease.Version = "8"
	assert.Equal(t, election.Follow, node.Decide(view).Order.Role)
}

func TestAHolderRenewsOftenOnlyWhileItExpectsANewManager(t *testing.T) {
	view, node := standbyView(), election.Node{Name: "pg-1", Pod: "1"}
	view.Self.WasPrimary = true
	view.Self.Streaming = map[string]uint64{"pg-2": 100, "pg-3": 100}
	intervalAfter := func(passed time.Duration) time.Duration {
		view.Now = view.Now.Add(passed)
		node.Wrote(view.Lease.Record, view.Now)
		return node.Decide(view).Due.Sub(view.Now)
	}
	assert.Equal(t, 2*time.Second, intervalAfter(0))
	view.Members = append(view.Members, "pg-4")
	assert.Equal(t, 250*time.Millisecond, intervalAfter(time.Second))
	assert.Equal(t, 2*time.Second, intervalAfter(10*time.Second), "one that stays away costs nothing")
	delete(view.Self.Streaming, "pg-2")
	assert.Equal(t, 250*time.Millisecond, intervalAfter(time.Second))
}

func TestAWriteOfUnknownOutcomeStartsTheFence(t *testing.T) {
	node, sent := election.Node{Name: "pg-1"}, time.Unix(1, 0)
	node.Wrote(election.Record{Holder: "pg-1"}, sent)
	assert.True(t, node.HoldsLease(sent.Add(time.Hour)), "nobody could succeed it")
	node.Sending(election.Record{Holder: "pg-1", Roster: []string{"pg-2"}}, sent)
	assert.False(t, node.HoldsLease(sent.Add(election.DefaultTiming.Fence)))
}

func TestAShorterTimingCountsFromItsSendingAndALongerOneFromItsArrival(t *testing.T) {
	lasting := func(fence time.Duration) election.Record {
		timing := election.Timing{Renew: fence / 4, Fence: fence, Duration: 2 * fence}
		return election.Record{Holder: "pg-1", Roster: []string{"pg-2"}, Timing: timing}
	}
	node := election.Node{Name: "pg-1"}
	deadline := func() int64 {
		at, _ := node.Deadline()
		return at.Unix()
	}
	node.Wrote(lasting(time.Minute), time.Unix(100, 0))
	node.Sending(lasting(2*time.Second), time.Unix(110, 0))
	assert.EqualValues(t, 112, deadline())
	node.Sending(lasting(time.Minute), time.Unix(111, 0))
	node.SuccessorsReceived(time.Unix(111, 0))
	assert.EqualValues(t, 113, deadline(), "the short record may be the one that is stored")
	node.Wrote(lasting(time.Minute), time.Unix(111, 0))
	assert.EqualValues(t, 171, deadline())
}

func TestAHungHolderMakesWayOnlyForASuccessor(t *testing.T) {
	for role, roster := range map[election.Role][]string{election.Lead: nil, election.Wait: {"pg-2"}} {
		view, node := standbyView(), election.Node{Name: "pg-1", Pod: "1"}
		view.Lease.Roster, view.Self.WasPrimary, view.Self.Hung = roster, true, true
		node.Wrote(view.Lease.Record, view.Now)
		node.Decide(view)
		decision := node.Decide(view)
		assert.Equal(t, role, decision.Order.Role)
		assert.Equal(t, role == election.Lead, decision.Write != nil, "it renews only what it holds")
	}
}

func TestAShortLeaseDoesNotShortenAHandover(t *testing.T) {
	view, node := standbyView(), election.Node{Name: "pg-2"}
	view.Lease.Timing = election.Timing{Renew: time.Second, Fence: 2 * time.Second, Duration: 4 * time.Second}
	view.Lease.Quorum, view.Lease.Final, view.Lease.Successor = 0, 500, "pg-2"
	node.Decide(view)
	view.Now = view.Now.Add(11 * time.Second)
	assert.Nil(t, node.Decide(view).Write, "it lacks the last WAL, so the former primary comes first")
	view.Now = view.Now.Add(time.Second)
	assert.NotNil(t, node.Decide(view).Write)
}

func TestAClaimIsUndoneOnlyBeforeTheFirstWrite(t *testing.T) {
	for _, hasServed := range []bool{false, true} {
		view, node := standbyView(), election.Node{Name: "pg-2", Pod: "2"}
		view.Lease.Final, view.Lease.Successor = 90, "pg-2"
		givenUp, claim := view.Lease.Record, *node.Decide(view).Write
		node.Wrote(claim, view.Now)
		view.Lease = election.Lease{Record: claim, Version: "8"}
		view.Self.AcceptsWrites = hasServed
		node.Decide(view)

		view.Self.AcceptsWrites, view.Self.Hung = false, true
		assert.Equal(t, hasServed, node.Decide(view).Order.Role == election.Lead)
		assert.Equal(t, map[bool]*election.Record{false: &givenUp}[hasServed], node.Decide(view).HandBack)
	}
}

func TestSpentDataDoesNotVouchForAQuorum(t *testing.T) {
	view := standbyView()
	view.Self = election.Facts{System: "1", PositionIsFinal: true, Ineligible: true}
	assert.Nil(t, decisionAfter(1, view).Ballot)
}

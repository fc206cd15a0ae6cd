package contract

// SitePlan is what the managers of a replica cluster need beyond spec.replica.
type SitePlan struct{}

// SiteReport says how a replica cluster follows its source.
type SiteReport struct{}

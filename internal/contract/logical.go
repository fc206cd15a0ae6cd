package contract

// LogicalReport says what has become of the Publications and Subscriptions.
type LogicalReport struct{}

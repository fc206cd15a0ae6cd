package convert

// quoteParameters covers the options of CREATE PUBLICATION and CREATE SUBSCRIPTION.
func quoteParameters(o *object) { o.quoteValues(o.spec("parameters")) }

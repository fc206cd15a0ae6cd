package convert

func translatePooler(o *object) {
	o.quoteValues(o.spec("pgbouncer.parameters"))
	changeCatalogGroup(o, o.spec("pgbouncer.imageCatalogRef.apiGroup"))
}

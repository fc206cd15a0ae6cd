package pgtest

// walURL is for a shell, and has PostgreSQL's placeholder for the name of a file of WAL.
func (s *Store) walURL(serverName string) string {
	folder := `$(case %f in (*.history) ;; (*) echo $(echo %f | cut -c1-16)/ ;; esac)`
	return s.Spec.EndpointURL + "/" + bucket + "/" + serverName + "/wals/" + folder + "%f"
}

// ArchiveCommand lets a PostgreSQL that has no manager archive into a server's folder.
func (s *Store) ArchiveCommand(serverName string) string {
	return "curl --silent --fail --noproxy '*' --upload-file %p " + s.walURL(serverName)
}

// RestoreCommand reads what [Store.ArchiveCommand] wrote.
func (s *Store) RestoreCommand(serverName string) string {
	return "curl --silent --fail --noproxy '*' --output %p " + s.walURL(serverName)
}

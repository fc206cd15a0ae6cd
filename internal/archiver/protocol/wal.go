package protocol

// The commands for WAL. Its files go by the names that PostgreSQL gives them.
const (
	// UploadWAL takes paths. The files appear in the archive in that order, and each is reported as
	// [Progress.Finished]. None appears after one that has failed.
	UploadWAL Command[[]string, Nothing] = "wal-upload"
	// DownloadWAL tries every file, and fails if any has failed.
	DownloadWAL Command[[]Download, Nothing] = "wal-download"
	// ListWAL returns the names of files.
	ListWAL Command[WALQuery, []string] = "wal-list"
)

// ErrOtherContent means that the archive has a file of the same name, which says something else.
const ErrOtherContent Kind = "the archive has a file of that name with other content, and keeps it"

// UnfinishedSuffix is added to a [Download]'s destination until that is whole.
const UnfinishedSuffix = ".downloading"

// Download asks for one file.
type Download struct {
	Name        string `json:"name"`
	Destination string `json:"destination"`
}

// WALQuery selects files.
type WALQuery struct {
	// From leaves out most of the files whose names sort before it.
	From string `json:"from,omitempty"`
	// OnlyFirst ends the listing at the first file.
	OnlyFirst bool `json:"onlyFirst,omitempty"`
}

package postgres

import (
	"slices"
	"strings"
)

// StreamingComplaint is the last of the server's recent complaints that is about receiving WAL, or "".
// Only the log says why a standby does not stream.
func (s *Server) StreamingComplaint() string {
	last := s.postmaster.Load()
	if last == nil {
		return ""
	}
	last.log.mutex.Lock()
	defer last.log.mutex.Unlock()
	for _, complaint := range slices.Backward(last.log.recent) {
		if strings.Contains(complaint, "WAL") || strings.Contains(complaint, "primary") {
			return strings.Join(strings.Fields(complaint), " ")
		}
	}
	return ""
}

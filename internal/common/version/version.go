// Package version knows statehook's own version. It touches nothing.
package version

// Version is the release. The chart's appVersion and the image's tag follow it.
const Version = "0.2.0"

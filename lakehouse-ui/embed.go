// Package ui embeds the built web console.
package ui

import (
	"embed"
	"io/fs"
)

// The build goes to dist/console. dist/.gitkeep is committed so that this
// pattern still matches in a clone where the console was never built.
//
//go:embed all:dist
var dist embed.FS

// Files returns the console's files, with index.html at the root, or false
// when the binary was compiled without building the console first.
func Files() (fs.FS, bool) {
	files, err := fs.Sub(dist, "dist/console")
	if err != nil {
		return nil, false
	}
	if _, err := fs.Stat(files, "index.html"); err != nil {
		return nil, false
	}
	return files, true
}

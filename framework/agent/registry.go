package agent

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"strings"
)

func serveRegistry(dir string) error {
	return http.ListenAndServe(":5000", registry(os.DirFS(dir)))
}

// registry serves the pull side of the OCI distribution API from the folder that package oci writes.
func registry(store fs.FS) http.Handler {
	blob := func(digest string) string { return path.Join("blobs", strings.Replace(digest, ":", "/", 1)) }
	routes := http.NewServeMux()
	routes.HandleFunc("GET /v2/{$}", func(http.ResponseWriter, *http.Request) {})
	routes.HandleFunc("GET /v2/{name}/blobs/{digest}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, store, blob(r.PathValue("digest")))
	})
	routes.HandleFunc("GET /v2/{name}/manifests/{reference}", func(w http.ResponseWriter, r *http.Request) {
		file := path.Join("tags", r.PathValue("name"), r.PathValue("reference"))
		if strings.Contains(r.PathValue("reference"), ":") {
			file = blob(r.PathValue("reference"))
		}
		var manifest struct{ MediaType string }
		content, err := fs.ReadFile(store, file)
		if err != nil || json.Unmarshal(content, &manifest) != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", cmp.Or(manifest.MediaType, "application/vnd.oci.image.manifest.v1+json"))
		w.Header().Set("Docker-Content-Digest", fmt.Sprintf("sha256:%x", sha256.Sum256(content)))
		http.ServeFileFS(w, r, store, file)
	})
	return routes
}

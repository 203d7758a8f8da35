package contract

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	strictjson "sigs.k8s.io/json"

	"github.com/wireproof/wireproof/framework/internal/text/document"
	"github.com/wireproof/wireproof/framework/internal/text/spelling"
)

// Parse reads and checks a contract. Each line of an error names the file, the line, the place and the cause.
func Parse(file string, content []byte) (*Contract, error) {
	parsed, err := parse(content)
	return parsed, spelling.Source{File: file, Content: content}.Locate(err)
}

func parse(content []byte) (*Contract, error) {
	var parsed Contract
	if err := decode(content, &parsed); err != nil {
		return nil, err
	}
	// Version 2 has every key of version 1, and differs only in how it reads manifests.
	if parsed.Version == FormatVersion {
		parsed.Version, parsed.Install.AsKubectl = FormatVersion+1, true
	}
	if err := parsed.validate(); err != nil {
		return nil, err
	}
	return &parsed, nil
}

// decode reads a versioned file of one YAML document, and refuses unknown or repeated keys.
func decode(content []byte, into any) error {
	content = document.Text(content)
	fields, err := onlyMapping(content)
	if err != nil {
		return errors.Join(err, likelyCause(content))
	}
	// A file of another version may well have other keys.
	wrongVersion := checkVersion(fields["version"])
	if wrongVersion != nil && fields["version"] != nil {
		return wrongVersion
	}
	var wrong mistakes
	wrong.shape("", fields, reflect.TypeOf(into))
	if len(wrong.found) > 0 {
		return errors.Join(wrongVersion, wrong.err(), likelyCause(content))
	}
	if wrongVersion != nil {
		return wrongVersion
	}
	data, err := json.Marshal(fields)
	return errors.Join(err, strictjson.UnmarshalCaseSensitivePreserveInts(data, into))
}

func checkVersion(version any) error {
	if version == nil {
		return spelling.Mistakef("version", "missing; add \"version: %d\"", LatestVersion)
	}
	if text, quoted := version.(string); quoted {
		return spelling.Mistakef("version", "is the text %q; write the number, as in \"version: %d\"", text, LatestVersion)
	}
	if number, _ := version.(int64); number < FormatVersion || number > LatestVersion {
		return spelling.Mistakef("version", "is %#v, and this wireproof reads versions %d to %d", version, FormatVersion, LatestVersion)
	}
	return nil
}

func onlyMapping(content []byte) (map[string]any, error) {
	documents, err := document.All(content)
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 {
		return nil, fmt.Errorf("the file holds %d YAML documents, and must hold one", len(documents))
	}
	fields, isMapping := documents[0].Value.(map[string]any)
	if !isMapping {
		return nil, errors.New(`the file is not a YAML mapping, such as "version: 3" and further keys on their own lines`)
	}
	for _, field := range documents[0].Repeated("") {
		err = errors.Join(err, spelling.Mistakef(field, "is written twice"))
	}
	return fields, err
}

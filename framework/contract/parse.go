package contract

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// Parse reads and checks a contract. Each error names the file, the place and the cause.
func Parse(file string, content []byte) (*Contract, error) {
	var parsed Contract
	if err := decode(content, &parsed); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if err := parsed.validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return &parsed, nil
}

// decode reads a versioned file of one YAML document, and refuses unknown or repeated keys.
func decode(content []byte, into any) error {
	document, err := onlyDocument(content)
	if err != nil {
		return errors.Join(err, likelyCause(content))
	}
	var header struct{ Version any }
	if err := json.Unmarshal(document, &header); err != nil {
		return errors.New("the file is not a YAML mapping, such as \"version: 1\" and further keys on their own lines")
	}
	if header.Version == nil {
		return fmt.Errorf("version: missing; add \"version: %d\"", LatestVersion)
	}
	if text, quoted := header.Version.(string); quoted {
		return fmt.Errorf("version: is the text %q; write the number, as in \"version: %d\"", text, LatestVersion)
	}
	if header.Version != float64(FormatVersion) && header.Version != float64(LatestVersion) {
		return fmt.Errorf("version: is %#v, and this wireproof reads versions %d and %d", header.Version, FormatVersion, LatestVersion)
	}
	unknown, err := strictjson.UnmarshalStrict(document, into)
	return errors.Join(append(unknown, inYAMLTerms(err, document))...)
}

func onlyDocument(content []byte) ([]byte, error) {
	var documents [][]byte
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(content)))
	for {
		text, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			text, err = yaml.YAMLToJSONStrict(text)
		}
		if err != nil {
			return nil, err
		}
		if string(text) != "null" {
			documents = append(documents, text)
		}
	}
	if len(documents) != 1 {
		return nil, fmt.Errorf("the file holds %d YAML documents, and must hold one", len(documents))
	}
	return documents[0], nil
}

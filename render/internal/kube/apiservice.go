package kube

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// APIService is the kind that metrics adapters render. Its own Go type lives
// in a module that would bring a whole API server with it.
type APIService struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              APIServiceSpec  `json:"spec"`
	Status            json.RawMessage `json:"status"`
}

// APIServiceSpec says which Service serves an API group.
type APIServiceSpec struct {
	Service               *ServiceReference `json:"service"`
	Group                 string            `json:"group"`
	Version               string            `json:"version"`
	InsecureSkipTLSVerify bool              `json:"insecureSkipTLSVerify"`
	CABundle              []byte            `json:"caBundle"`
	GroupPriorityMinimum  int32             `json:"groupPriorityMinimum"`
	VersionPriority       int32             `json:"versionPriority"`
}

// ServiceReference names that Service.
type ServiceReference struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Port      *int32 `json:"port"`
}

func checkAPIService(p *place, service *APIService) {
	spec, at := &service.Spec, p.at("spec")
	grouped := at.at("group").requiredName(dnsSubdomain, "API group", spec.Group)
	versioned := at.at("version").requiredName(serviceName, "API version", spec.Version)
	if want := spec.Version + "." + spec.Group; grouped && versioned && service.Name != want {
		p.at("metadata", "name").report(Problem{Rule: RuleName, Message: "the name of this APIService must be " + Show(want)}, at.at("group"), at.at("version"))
	}
	between(at.at("groupPriorityMinimum"), spec.GroupPriorityMinimum, 1, 20000)
	between(at.at("versionPriority"), spec.VersionPriority, 1, 1000)
	at.atMostOne(choice{"caBundle", len(spec.CABundle) > 0}, choice{"insecureSkipTLSVerify", spec.InsecureSkipTLSVerify})
	if spec.Service == nil {
		if len(spec.CABundle) > 0 || spec.InsecureSkipTLSVerify {
			at.at("service").needed("with TLS settings", at.at("caBundle"))
		}
		return
	}
	at.at("service", "namespace").require(spec.Service.Namespace != "")
	at.at("service", "name").require(spec.Service.Name != "")
	if spec.Service.Port != nil {
		checkPort(at.at("service", "port"), *spec.Service.Port)
	}
}

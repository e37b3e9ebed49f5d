package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
)

func (k *kafkaExam) allow(resource string, operations ...kadm.ACLOperation) string {
	command := k.tool("acls") + " --add --allow-principal User:" + cmp.Or(k.Kafka.SASL.Username, "NAME")
	for _, operation := range operations {
		command += " --operation " + strings.ReplaceAll(operation.String(), "_", "")
	}
	return command + " " + resource
}

// denied returns the needed operations that a broker's list lacks. One that gives no list denies nothing that it can tell of.
func denied(allowed []kadm.ACLOperation, needed ...kadm.ACLOperation) []kadm.ACLOperation {
	return slices.DeleteFunc(needed, func(op kadm.ACLOperation) bool {
		return len(allowed) == 0 || slices.Contains(allowed, op) || slices.Contains(allowed, kadm.OpAll)
	})
}

func (k *kafkaExam) topicAccess(ctx context.Context) (string, error) {
	names := []string{k.Kafka.Topics.Events, k.Kafka.Topics.Context, k.Kafka.Topics.Audit}
	for _, name := range names {
		described, err := k.admin.ListTopics(kadm.WithAuthorizedOps(ctx), name) // alone, since one refusal fails the whole list
		topic, resource := described[name], "--topic "+name
		topic.Err = cmp.Or(err, topic.Err)
		k.cluster.Topics[name] = topic
		switch {
		case errors.Is(topic.Err, kerr.TopicAuthorizationFailed):
			k.fail("no permission to see "+name, k.allow(resource, kadm.OpRead, kadm.OpWrite, kadm.OpDescribeConfigs))
		case errors.Is(topic.Err, kerr.UnknownTopicOrPartition):
			if err := k.admin.MayCreate(ctx, name); errors.Is(err, kerr.TopicAuthorizationFailed) {
				k.fail(name+" does not exist, and there is no permission to create it", k.allow(resource, kadm.OpCreate))
			} else if err != nil {
				k.fail(fmt.Sprintf("%s does not exist, and cannot be created: %v", name, err), fmt.Sprintf("set kafka.replicas to %d or less, and kafka.partitions to what the cluster allows", len(k.cluster.Brokers)))
			} else {
				k.warn(name+" does not exist yet; `processor run` creates it", "processor migrate")
			}
		case topic.Err != nil:
			k.fail(fmt.Sprintf("%s: %v", name, topic.Err), "correct its name in kafka.topics, or see "+k.tool("topics")+" --describe "+resource)
		default:
			k.topics = append(k.topics, name)
			if lacking := denied(topic.AuthorizedOperations, kadm.OpRead, kadm.OpWrite); len(lacking) > 0 {
				k.fail(fmt.Sprintf("the permissions on %s lack %v", name, lacking), k.allow(resource, lacking...))
			}
			if settings, err := k.admin.Settings(ctx, name); err == nil {
				k.settings[name] = settings
			} else if errors.Is(err, kerr.TopicAuthorizationFailed) {
				k.warn("no permission to read the settings of "+name+", so they are not checked, and Weir keeps its records under 1 MiB", k.allow(resource, kadm.OpDescribeConfigs))
			} else {
				return "", err
			}
		}
	}
	return "may read and write " + strings.Join(names, ", "), nil
}

func (k *kafkaExam) groupAccess(ctx context.Context) (string, error) {
	names := []string{k.Kafka.Group, k.Kafka.Group + "-audit"}
	for _, name := range names {
		if err := k.admin.MayJoin(ctx, name); errors.Is(err, kerr.GroupAuthorizationFailed) {
			k.fail("no permission to join group "+name, k.allow("--group "+name, kadm.OpRead))
		} else if err != nil {
			k.fail("consumer groups do not work: "+err.Error(), k.coordinatorFix("offsets.topic.replication.factor"))
			break
		}
	}
	return "may join " + strings.Join(names, ", "), nil
}

func (k *kafkaExam) coordinatorFix(settings string) string {
	return fmt.Sprintf("on the brokers, set %s to %d or less; on a cluster that has just started, try again", settings, len(k.cluster.Brokers))
}

func (k *kafkaExam) transactions(ctx context.Context) (string, error) {
	host, _ := os.Hostname()
	_, port, _ := net.SplitHostPort(k.HTTP.Addr)
	id := k.Kafka.Group + "-" + cmp.Or(k.InstanceID, host+"-"+port)
	if err := k.admin.MayTransact(ctx, id); errors.Is(err, kerr.TransactionalIDAuthorizationFailed) {
		k.fail("no permission to use the transactional ID "+id, k.allow("--transactional-id "+k.Kafka.Group+"- --resource-pattern-type prefixed", kadm.OpWrite))
	} else if err != nil {
		k.fail("transactions do not work: "+err.Error(), k.coordinatorFix("transaction.state.log.replication.factor and transaction.state.log.min.isr"))
	}
	return "may use the ID " + id, nil
}

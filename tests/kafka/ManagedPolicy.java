import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Refuses topics as managed services do. A topic's name says which kind of service. */
public class ManagedPolicy implements CreateTopicPolicy {
    public void validate(RequestMetadata request) {
        String name = request.topic(), limit = request.configs().get("max.message.bytes");
        if (name.endsWith("-capped") && limit != null && Integer.parseInt(limit) > 8 << 20
                || name.endsWith("-fixed") && limit != null
                || name.endsWith("-closed")) {
            throw new PolicyViolationException("not on this plan");
        }
    }

    public void configure(Map<String, ?> configs) {}

    public void close() {}
}

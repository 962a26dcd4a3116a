package io.trunkline.management.internal.jmx;

import io.trunkline.base.spi.jmx.ObjectNames;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.JMRuntimeException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import org.jboss.logging.Logger;

/** Reads MBeans that may be missing, or may go at any moment. */
public record MBeanReader(MBeanServer server) {
    private static final Logger LOG = Logger.getLogger(MBeanReader.class);

    public List<ObjectName> names(String pattern) {
        return List.copyOf(server.queryNames(ObjectNames.of(pattern), null));
    }

    /** The multiplexer's MBeans of a type, in whichever domains their factories have. */
    public List<ObjectName> ofMultiplexers(String keys) {
        return Stream.of(server.getDomains())
                .filter(domain -> !domain.equals("trunkline"))
                .flatMap(domain -> names(domain + ":" + keys).stream())
                .toList();
    }

    public Optional<Object> attribute(ObjectName name, String attribute) {
        try {
            return Optional.ofNullable(server.getAttribute(name, attribute));
        } catch (JMException | JMRuntimeException e) {
            LOG.tracef(e, "%s has no %s now", name, attribute);
            return Optional.empty();
        }
    }

    /** Empty if there is no such MBean. */
    public String text(String mbean, String attribute) {
        return names(mbean).stream()
                .flatMap(name -> attribute(name, attribute).stream())
                .map(String::valueOf)
                .findFirst()
                .orElse("");
    }

    public List<CompositeData> rows(ObjectName name, String attribute) {
        return attribute(name, attribute).orElse(null) instanceof CompositeData[] rows ? List.of(rows) : List.of();
    }

    public List<CompositeData> call(String mbean, String operation, String... arguments) {
        try {
            String[] types =
                    Stream.of(arguments).map(it -> String.class.getName()).toArray(String[]::new);
            return List.of((CompositeData[]) server.invoke(new ObjectName(mbean), operation, arguments, types));
        } catch (JMException | JMRuntimeException e) {
            LOG.tracef(e, "%s does not answer %s now", mbean, operation);
            return List.of();
        }
    }
}

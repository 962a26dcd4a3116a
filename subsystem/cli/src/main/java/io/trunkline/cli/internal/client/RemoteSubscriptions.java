package io.trunkline.cli.internal.client;

import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.cli.internal.error.CommandException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** A running node's durable and shared subscriptions, over JMX. */
public record RemoteSubscriptions(NodeClient node) {
    private static final String CHANNEL = "channel";
    private static final List<String> ATTRIBUTES =
            List.of("Channel", "Name", "ClientId", "Durable", "Shared", "Consumers", "Backlog", "Selector");

    private List<ObjectName> mbeans(Predicate<String> channels) throws CommandException {
        return node.query("trunkline:type=Subscription,channel=*,name=*,*").stream()
                .filter(mbean -> channels.test(ObjectNames.key(mbean, CHANNEL)))
                .toList();
    }

    public List<Map<String, Object>> list(Predicate<String> channels) throws CommandException {
        return OpenData.readAll(node, mbeans(channels), ATTRIBUTES);
    }

    /** Gives a channel's {@code SubscriptionDetails} the columns of {@link #list}, and sorts them by client and name. */
    static List<Map<String, Object>> arranged(List<Map<String, Object>> details) {
        return details.stream()
                .map(subscription -> OpenData.pick(subscription, OpenData.camelCase(ATTRIBUTES), null))
                .sorted(Comparator.comparing(row -> row.get("clientId") + "," + row.get("name")))
                .toList();
    }

    /** Without a client id the name must be that of one subscription. A durable one goes before one that is not. */
    public void delete(String channel, String name, @Nullable String clientId) throws CommandException {
        List<ObjectName> found = mbeans(channel::equals).stream()
                .filter(mbean -> ObjectNames.key(mbean, "name").equals(name))
                .filter(mbean -> clientId == null || clientId.equals(clientOf(mbean)))
                .sorted(Comparator.comparing(mbean -> mbean.getKeyProperty("durable") != null))
                .toList();
        long clients =
                found.stream().map(RemoteSubscriptions::clientOf).distinct().count();
        if (clients != 1) {
            String problem = clients == 0
                    ? "no such subscription '%s'; see 'trunkline channel subscriptions'"
                    : "several subscriptions '%s'; choose one with --client, which may be ''";
            throw new CommandException(Printed.line("channel '" + channel + "' has " + problem.formatted(name)));
        }
        node.invoke(found.get(0).toString(), "unsubscribe");
    }

    private static String clientOf(ObjectName mbean) {
        return ObjectNames.key(mbean, "client");
    }
}

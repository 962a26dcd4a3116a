package io.trunkline.it.faults;

import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * A link loses messages in one direction. {@code -Doneway.all=true} tries every direction and pair on every stack and
 * with real nodes, and {@code -Doneway.members} sets the size of the group.
 */
@Tag("slow")
@Timeout(1_800)
class OneWayLinksIT {
    private final int size = Integer.getInteger("oneway.members", 3);
    private final boolean all = Boolean.getBoolean("oneway.all");

    @BeforeAll
    static void needsNamespaces() throws Exception {
        Sandbox.assumeAvailable();
    }

    @Test
    void everyStackSettlesOnMembersThatCanAllTalk() throws Exception {
        Sandbox.run(OneWayStacks.class, size, all);
    }

    @Test
    void nodesSettleAndTheirHealthTellsOfTheFault() throws Exception {
        Sandbox.run(WithNodes.class, size, all);
    }

    static final class WithNodes implements Sandbox.Script {
        @Override
        public void play(Network network, List<String> arguments) throws Exception {
            int size = Integer.parseInt(arguments.get(0));
            List<OneWayCut> cuts =
                    Boolean.parseBoolean(arguments.get(1)) ? OneWayCut.all(size) : List.of(OneWayCut.between(1, 2));
            try (var group = new RoutedNodes(OneWayLinksIT.class, size, network, RoutedNodes.Timeouts.SHORT)) {
                group.start(group.nodes);
                group.awaitView(group.nodes);
                // With TCP, lost packets stop both directions, so the two directions of a pair get different kinds.
                for (OneWayCut cut : cuts) {
                    Trial.say(cut.toString());
                    group.loseOneWay(cut, cut.from().get(0) < cut.to().get(0));
                }
            }
        }
    }
}

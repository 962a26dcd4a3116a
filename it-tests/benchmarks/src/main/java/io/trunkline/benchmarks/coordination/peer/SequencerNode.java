package io.trunkline.benchmarks.coordination.peer;

import io.trunkline.benchmarks.PeerStack;
import io.trunkline.benchmarks.coordination.node.Deliveries;
import io.trunkline.benchmarks.coordination.node.MulticastLoad;
import io.trunkline.benchmarks.coordination.node.RequestServer;
import org.jgroups.BytesMessage;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jgroups.Receiver;

/** A JGroups member with SEQUENCER, which orders multicasts through the coordinator and stores nothing. */
public final class SequencerNode {
    private SequencerNode() {}

    public static void main(String[] arguments) throws Exception {
        var settings = PeerSettings.parse(arguments);
        settings.configureJGroups();
        var deliveries = new Deliveries();
        JChannel channel = PeerStack.open(PeerStack.NIO, "<SEQUENCER/>");
        channel.name("node" + settings.node()).setReceiver(new Receiver() {
            @Override
            public void receive(Message message) {
                deliveries.deliver(message.getArray(), message.getOffset(), message.getLength());
            }
        });
        channel.connect("benchmark");

        var server = new RequestServer();
        new MulticastLoad(settings.node(), payload -> channel.send(new BytesMessage(null, payload)), deliveries)
                .addTo(server);
        settings.serve(server, () -> {
            PeerSettings.requireAllMembers(channel.getView().size());
            return channel.getView().getCoord().equals(channel.getAddress());
        });
    }
}

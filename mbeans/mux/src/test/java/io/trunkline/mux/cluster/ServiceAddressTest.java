package io.trunkline.mux.cluster;

import static io.trunkline.mux.cluster.Cluster.eventually;
import static io.trunkline.mux.cluster.Recorder.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.mux.MuxChannel;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jgroups.Address;
import org.jgroups.BytesMessage;
import org.jgroups.Event;
import org.jgroups.JChannel;
import org.jgroups.MergeView;
import org.jgroups.Message;
import org.jgroups.blocks.MessageDispatcher;
import org.jgroups.blocks.RequestOptions;
import org.jgroups.stack.IpAddress;
import org.jgroups.util.ExtendedUUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ServiceAddressTest {
    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final Member a = cluster.add("A");
    private final Member b = cluster.add("B");

    private static MuxChannel inRack(MuxChannel channel, int rack) {
        channel.addAddressGenerator(() -> ExtendedUUID.randomUUID().put("rack", new byte[] {(byte) rack}));
        return channel;
    }

    private static int rack(Address address) {
        return ((ExtendedUUID) address).get("rack")[0];
    }

    @Test
    void viewsAndMessagesHaveTheGeneratedAddressesOfThatServiceAlone() throws Exception {
        MuxChannel onA = inRack(a.open("cache", null), 1).connect();
        MuxChannel onB = inRack(b.open("cache", null), 2).connect();
        assertThat(b.connect("other", new Recorder()).getAddress()).isEqualTo(b.address());

        assertThat(onB.getView().getMembers()).containsExactly(onA.getAddress(), onB.getAddress());
        assertThat(onB.getView().getMembers().stream().map(ServiceAddressTest::rack))
                .containsExactly(1, 2);
        assertThat(rack(onB.getView().getCreator())).isEqualTo(1);
        assertThat(onB.getAddress().toString()).startsWith("B");
        assertThat(onB.down(new Event(Event.GET_PHYSICAL_ADDRESS, onA.getAddress())))
                .isInstanceOf(IpAddress.class);

        onB.send(text(onA.getAddress(), "unicast").setFlag(Message.Flag.RSVP));
        Message received = onA.receive(0);
        assertThat(List.of(rack(received.getSrc()), rack(received.getDest()))).containsExactly(2, 1);
        assertThat(received.getSrc()).isEqualTo(onB.getAddress());
    }

    @Test
    void callsStateAndMergesWorkWithThem() throws Exception {
        Tally first = new Tally().open(a, "sum");
        inRack(first.channel, 1).connect();
        Tally second = new Tally().open(b, "sum");
        inRack(second.channel, 2).connect().getState(first.channel.getAddress(), 0);
        assertThat(second.installs).hasPositiveValue();

        var views = new Recorder();
        new MessageDispatcher(inRack(a.open("calls", null), 1), request -> rack(request.getSrc()))
                .getChannel()
                .connect("calls");
        MessageDispatcher caller =
                new MessageDispatcher(inRack(b.open("calls", null), 2), request -> 0).setReceiver(views);
        caller.getChannel().connect("calls");
        assertThat(caller.<Integer>castMessage(null, new BytesMessage(null, new byte[1]), RequestOptions.SYNC())
                        .getResults())
                .containsExactlyInAnyOrder(2, 0);

        cluster.partition(b);
        cluster.heal();
        eventually().untilAsserted(() -> assertThat(views.views)
                .filteredOn(MergeView.class::isInstance)
                .anySatisfy(merged -> assertThat(
                                ((MergeView) merged).getSubgroups().stream().map(side -> rack(side.getCoord())))
                        .containsExactlyInAnyOrder(1, 2)));
    }

    @Test
    void anUpHandlerHearsOfASuspectByItsGeneratedAddress() throws Exception {
        var suspects = new CompletableFuture<Object>();
        var dispatcher = new MessageDispatcher(a.open("calls", null)) {
            @Override
            protected Object handleUpEvent(Event event) {
                return event.getType() == Event.SUSPECT && suspects.complete(event.getArg());
            }
        };
        JChannel watcher = dispatcher.getChannel().connect("calls");
        Address doomed = inRack(b.open("calls", null), 2).connect().getAddress();
        eventually().until(() -> watcher.getView().size() == 2);
        cluster.crash(b);

        assertThat(suspects.get()).isEqualTo(List.of(doomed));
    }

    @Test
    void anAddressThatOthersMayNotBeAbleToReadIsRefused() throws Exception {
        MuxChannel channel = a.open("cache", null);
        channel.addAddressGenerator(() -> new ExtendedUUID() {});

        assertThatThrownBy(channel::connect).hasMessageContaining("make a UUID, FlagsUUID or ExtendedUUID");
        assertThat(channel.getState()).isEqualTo("OPEN");
    }
}

package io.trunkline.mux.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.mux.MuxReceiver;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jgroups.Address;
import org.jgroups.BytesMessage;
import org.jgroups.Message;
import org.jgroups.View;

/** Keeps what a service is told. Messages are text, and are kept as "sender:text". */
class Recorder implements MuxReceiver {
    final List<View> views = new CopyOnWriteArrayList<>();
    final List<String> suspected = new CopyOnWriteArrayList<>();
    private final List<String> log = Collections.synchronizedList(new ArrayList<>());

    static Message text(Address destination, Object text) {
        return new BytesMessage(destination, text.toString().getBytes(UTF_8));
    }

    static String textOf(Message message) {
        return new String(message.getArray(), message.getOffset(), message.getLength(), UTF_8).strip();
    }

    @Override
    public void receive(Message message) {
        log.add(message.getSrc() + ":" + textOf(message));
    }

    @Override
    public void viewAccepted(View view) {
        views.add(view);
    }

    @Override
    public void suspect(Address member) {
        suspected.add(member.toString());
    }

    @Override
    public void block() {
        log.add("block");
    }

    @Override
    public void unblock() {
        log.add("unblock");
    }

    List<String> log() {
        return List.copyOf(log);
    }

    int size() {
        return log.size();
    }

    List<String> from(String sender) {
        return log().stream().filter(it -> it.startsWith(sender + ":")).toList();
    }

    List<String> hosts() {
        return Cluster.names(views.get(views.size() - 1));
    }
}

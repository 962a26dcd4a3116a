package io.trunkline.it.apps;

import java.io.File;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jgroups.Message;
import org.jgroups.ObjectMessage;
import org.jgroups.Receiver;

/** Sends objects that JGroups can only carry by Java serialization. */
public class Courier extends ServiceApp implements CourierMBean, Receiver {
    private final List<String> received = new CopyOnWriteArrayList<>();

    @Override
    protected void prepare() {
        channel.setReceiver(this);
    }

    @Override
    public void sendFileThenList() throws Exception {
        channel.send(new ObjectMessage(null, new File("parcel")));
        channel.send(new ObjectMessage(null, new ArrayList<>(List.of("parcel"))));
    }

    @Override
    public void sendUrl() throws Exception {
        channel.send(
                new ObjectMessage(null, URI.create("http://localhost/parcel").toURL()));
    }

    @Override
    public void receive(Message message) {
        received.add(message.getObject().getClass().getName());
    }

    @Override
    public String[] getReceived() {
        return received.toArray(String[]::new);
    }
}

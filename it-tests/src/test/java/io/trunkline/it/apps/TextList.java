package io.trunkline.it.apps;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.mux.OrderedReceiver;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jgroups.BytesMessage;
import org.jgroups.Message;

/** An ordered service whose state is the list of its messages. */
public class TextList extends ServiceApp implements TextListMBean, OrderedReceiver {
    private volatile List<String> texts = new CopyOnWriteArrayList<>();
    private volatile CompletableFuture<?> resumed = CompletableFuture.completedFuture(null);
    private volatile String fatalText;
    private boolean asksForOrder = true;

    @Override
    protected void prepare() {
        channel.setReceiver(this);
        if (asksForOrder) {
            channel.registerForOrder();
        }
    }

    @Override
    public void setAsksForOrder(boolean asks) {
        asksForOrder = asks;
    }

    @Override
    public boolean isOrdered() {
        return channel.isOrdered();
    }

    @Override
    public int append(String text) throws InterruptedException {
        return (Integer) channel.sendAndWait(new BytesMessage(null, text.getBytes(UTF_8)));
    }

    @Override
    public void send(int count) throws Exception {
        for (int i = 0; i < count; i++) {
            channel.send(new BytesMessage(null, (channel.getAddress() + "-" + i + " ".repeat(1_000)).getBytes(UTF_8)));
        }
    }

    @Override
    public String[] getTexts() {
        return texts.toArray(String[]::new);
    }

    @Override
    public String[] read() throws InterruptedException {
        channel.barrier();
        return getTexts();
    }

    @Override
    public void failAt(String text) {
        fatalText = text;
    }

    @Override
    public void stall() {
        resumed = new CompletableFuture<>();
    }

    @Override
    public void resume() {
        resumed.complete(null);
    }

    @Override
    public Object apply(Message message) {
        resumed.join();
        var text = new String(message.getArray(), message.getOffset(), message.getLength(), UTF_8).strip();
        if (text.equals(fatalText)) {
            throw new IllegalArgumentException("cannot take " + text);
        }
        texts.add(text);
        return texts.size();
    }

    @Override
    public void getState(OutputStream out) throws IOException {
        out.write(String.join("\n", texts).getBytes(UTF_8));
    }

    @Override
    public void setState(InputStream in) throws IOException {
        texts = new CopyOnWriteArrayList<>(
                new String(in.readAllBytes(), UTF_8).lines().toList());
    }
}

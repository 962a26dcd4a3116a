package io.trunkline.it.apps;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.jgroups.Receiver;

/** Its state is a text, and any number of megabytes that are generated from it and checked, but never kept. */
public class Holder extends ServiceApp implements HolderMBean, Receiver {
    private static final int MEGABYTE = 1 << 20;

    private volatile String text = "";
    private volatile int megabytes;
    private volatile long bytesVerified;
    private volatile CompletableFuture<?> resumed = CompletableFuture.completedFuture(null);
    private volatile boolean stalled;

    @Override
    protected void prepare() {
        channel.setReceiver(this);
        channel.registerForState();
    }

    @Override
    public String getText() {
        return text;
    }

    @Override
    public void setText(String text) {
        this.text = text;
    }

    @Override
    public void setMegabytes(int megabytes) {
        this.megabytes = megabytes;
    }

    @Override
    public long getBytesVerified() {
        return bytesVerified;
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
    public boolean isStalled() {
        return stalled;
    }

    @Override
    public void getState(OutputStream state) throws IOException {
        var out = new DataOutputStream(state);
        out.writeUTF(text);
        out.writeInt(megabytes);
        var random = new SplittableRandom(text.hashCode());
        byte[] block = new byte[MEGABYTE];
        for (int i = 0; i < megabytes; i++) {
            if (i == megabytes / 2 && !resumed.isDone()) {
                stalled = true;
                resumed.join();
                stalled = false;
            }
            random.nextBytes(block);
            out.write(block);
        }
    }

    @Override
    public void setState(InputStream state) throws IOException {
        var in = new DataInputStream(state);
        String fetched = in.readUTF();
        int size = in.readInt();
        var random = new SplittableRandom(fetched.hashCode());
        byte[] expected = new byte[MEGABYTE];
        for (int i = 0; i < size; i++) {
            random.nextBytes(expected);
            if (!Arrays.equals(expected, in.readNBytes(MEGABYTE))) {
                throw new IOException("megabyte " + i + " differs");
            }
        }
        if (in.read() != -1) {
            throw new IOException("bytes follow the state");
        }
        text = fetched;
        megabytes = size;
        bytesVerified = (long) size * MEGABYTE;
    }
}

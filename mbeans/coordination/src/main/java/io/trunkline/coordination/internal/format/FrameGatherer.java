package io.trunkline.coordination.internal.format;

import io.trunkline.coordination.internal.wire.CoordinationProto.CoordinationFrame;
import io.trunkline.coordination.internal.wire.CoordinationProto.FrameBundle;
import io.trunkline.raft.spi.FrameSink;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/** Sends the small frames that gather until its executor gets to them as one, since gRPC costs far more for a frame than for its bytes. */
public final class FrameGatherer implements FrameSink<CoordinationFrame> {
    private static final int BUNDLE_BYTES = 32 << 10;

    private final FrameSink<CoordinationFrame> stream;
    private final Executor executor;
    private final List<CoordinationFrame> gathered = new ArrayList<>();
    private int gatheredBytes;

    public FrameGatherer(FrameSink<CoordinationFrame> stream, Executor executor) {
        this.stream = stream;
        this.executor = executor;
    }

    @Override
    public synchronized void send(CoordinationFrame frame) {
        gathered.add(frame);
        gatheredBytes += frame.getSerializedSize();
        if (gatheredBytes >= BUNDLE_BYTES) {
            flush();
        } else if (gathered.size() == 1) {
            executor.execute(this::flush);
        }
    }

    private synchronized void flush() {
        if (!gathered.isEmpty()) {
            stream.send(
                    gathered.size() == 1
                            ? gathered.get(0)
                            : CoordinationFrame.newBuilder()
                                    .setBundle(FrameBundle.newBuilder().addAllFrames(gathered))
                                    .build());
            gathered.clear();
            gatheredBytes = 0;
        }
    }

    @Override
    public void close() {
        stream.close();
    }
}

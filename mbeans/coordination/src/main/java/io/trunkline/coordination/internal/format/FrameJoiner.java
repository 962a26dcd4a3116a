package io.trunkline.coordination.internal.format;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import io.trunkline.coordination.internal.wire.CoordinationProto.CoordinationFrame;
import io.trunkline.coordination.internal.wire.CoordinationProto.Nothing;
import io.trunkline.raft.spi.FrameSink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Takes bundles apart, and puts a large frame together again. It travels in pieces, and each counts as a beat, so that a slow network is not taken for a silent
 * peer. One thread at a time calls.
 */
public final class FrameJoiner implements FrameSink<CoordinationFrame> {
    /** A little more than a full batch or a snapshot's chunk. */
    private static final int PIECE_BYTES = CoordinationRecords.CHUNK_BYTES + (4 << 10);

    private final FrameSink<CoordinationFrame> receiver;
    private ByteString gathered = ByteString.EMPTY;

    public FrameJoiner(FrameSink<CoordinationFrame> receiver) {
        this.receiver = receiver;
    }

    /** The frames that travel in place of this one.  */
    public static Iterator<CoordinationFrame> split(CoordinationFrame frame) {
        int size = frame.getSerializedSize();
        if (size <= PIECE_BYTES) {
            return List.of(frame).iterator();
        }
        return Stream.of(frame)
                .map(CoordinationFrame::toByteString)
                .flatMap(bytes -> IntStream.iterate(0, start -> start < size, start -> start + PIECE_BYTES)
                        .mapToObj(start -> size - start > PIECE_BYTES
                                ? CoordinationFrame.newBuilder()
                                        .setPiece(bytes.substring(start, start + PIECE_BYTES))
                                        .build()
                                : CoordinationFrame.newBuilder()
                                        .setLastPiece(bytes.substring(start))
                                        .build()))
                .iterator();
    }

    /** The frame shares the bytes. */
    public static CoordinationFrame parse(ByteString bytes) throws IOException {
        CodedInputStream in = bytes.newCodedInput();
        in.enableAliasing(true);
        return CoordinationFrame.parseFrom(in);
    }

    @Override
    public void send(CoordinationFrame frame) {
        if (frame.hasPiece()) {
            gathered = gathered.concat(frame.getPiece());
            receiver.send(CoordinationFrame.newBuilder()
                    .setBeat(Nothing.getDefaultInstance())
                    .build());
        } else if (frame.hasLastPiece()) {
            ByteString whole = gathered.concat(frame.getLastPiece());
            gathered = ByteString.EMPTY;
            try {
                send(parse(whole));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        } else if (frame.hasBundle()) {
            frame.getBundle().getFramesList().forEach(receiver::send);
        } else {
            receiver.send(frame);
        }
    }

    @Override
    public void close() {
        receiver.close();
    }
}

package io.trunkline.mux.internal.wire;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toUnmodifiableMap;

import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jgroups.util.ByteArray;

/**
 * The wire format: a version, a frame's code, then its fields. Bytes after the last known field are ignored, so a
 * later release can append fields without a new version.
 */
public final class FrameCodec {
    /** Enough for the fields before a batch, with a usual address and service id. */
    public static final int ROOM_BYTES = 128;

    static final int VERSION = 2;

    private record Layout<T extends MuxFrame>(
            int code, Class<T> type, BiConsumer<FieldWriter, T> writer, Function<FieldReader, T> reader) {
        void write(FieldWriter out, MuxFrame frame) {
            writer.accept(out.number(VERSION).number(code), type.cast(frame));
        }
    }

    private static final List<Layout<?>> LAYOUTS = List.of(
            new Layout<>(
                    1,
                    MuxFrame.Announce.class,
                    (out, it) -> out.view(it.view())
                            .number(it.version())
                            .flag(it.whole())
                            .memberStatus(it.memberStatus())
                            .list(it.hosted(), FieldWriter::hosting)
                            .list(it.removed(), FieldWriter::text),
                    in -> new MuxFrame.Announce(
                            in.view(),
                            in.number(),
                            in.flag(),
                            in.memberStatus(),
                            in.list(FieldReader::hosting),
                            in.list(FieldReader::text))),
            new Layout<>(
                    2,
                    MuxFrame.AnnounceAck.class,
                    (out, it) -> out.view(it.view()).number(it.known()).number(it.own()),
                    in -> new MuxFrame.AnnounceAck(in.view(), in.number(), in.number())),
            new Layout<>(
                    3,
                    MuxFrame.Doubt.class,
                    (out, it) -> out.address(it.member()),
                    in -> new MuxFrame.Doubt(in.address())),
            new Layout<>(
                    4,
                    MuxFrame.Data.class,
                    (out, it) -> out.stream(it.stream())
                            .number(it.stable())
                            .number(it.common())
                            .batch(it.batch()),
                    in -> new MuxFrame.Data(in.stream(), in.number(), in.number(), in.batch())),
            new Layout<>(
                    5,
                    MuxFrame.Status.class,
                    (out, it) -> out.stream(it.stream())
                            .view(it.view())
                            .number(it.last())
                            .number(it.stable())
                            .number(it.common())
                            .list(it.admissions(), FieldWriter::admission),
                    in -> new MuxFrame.Status(
                            in.stream(),
                            in.view(),
                            in.number(),
                            in.number(),
                            in.number(),
                            in.list(FieldReader::admission))),
            new Layout<>(
                    6,
                    MuxFrame.Ack.class,
                    (out, it) -> out.stream(it.stream())
                            .number(it.receiverIncarnation())
                            .number(it.serial())
                            .number(it.epoch())
                            .number(it.received())
                            .number(it.backlogBytes())
                            .flag(it.congested()),
                    in -> new MuxFrame.Ack(
                            in.stream(), in.number(), in.number(), in.number(), in.number(), in.number(), in.flag())),
            new Layout<>(
                    7,
                    MuxFrame.Resend.class,
                    (out, it) -> out.stream(it.stream()).number(it.after()).number(it.through()),
                    in -> new MuxFrame.Resend(in.stream(), in.number(), in.number())),
            new Layout<>(
                    8,
                    MuxFrame.End.class,
                    (out, it) -> out.stream(it.stream()).number(it.last()),
                    in -> new MuxFrame.End(in.stream(), in.number())),
            new Layout<>(
                    9,
                    MuxFrame.TailQuery.class,
                    (out, it) -> out.stream(it.stream()).number(it.scope()),
                    in -> new MuxFrame.TailQuery(in.stream(), in.number())),
            new Layout<>(
                    10,
                    MuxFrame.TailReport.class,
                    (out, it) -> out.stream(it.stream())
                            .number(it.scope())
                            .flag(it.admitted())
                            .flag(it.open())
                            .number(it.base())
                            .number(it.kept())
                            .number(it.high()),
                    in -> new MuxFrame.TailReport(
                            in.stream(), in.number(), in.flag(), in.flag(), in.number(), in.number(), in.number())),
            new Layout<>(
                    11,
                    MuxFrame.TailRequest.class,
                    (out, it) -> out.stream(it.stream()).number(it.scope()).number(it.after()),
                    in -> new MuxFrame.TailRequest(in.stream(), in.number(), in.number())),
            new Layout<>(
                    12,
                    MuxFrame.Forward.class,
                    (out, it) -> out.stream(it.stream()).number(it.scope()).batch(it.batch()),
                    in -> new MuxFrame.Forward(in.stream(), in.number(), in.batch())),
            new Layout<>(
                    13,
                    MuxFrame.FlushRequest.class,
                    (out, it) -> out.number(it.round()).list(it.services(), FieldWriter::text),
                    in -> new MuxFrame.FlushRequest(in.number(), in.list(FieldReader::text))),
            new Layout<>(
                    14,
                    MuxFrame.Mark.class,
                    (out, it) -> out.number(it.round()).positions(it.sent()),
                    in -> new MuxFrame.Mark(in.number(), in.positions())),
            new Layout<>(
                    15,
                    MuxFrame.Fetch.class,
                    (out, it) -> out.text(it.service())
                            .number(it.transfer())
                            .view(it.view())
                            .flag(it.state())
                            .positions(it.needed())
                            .list(it.has(), FieldWriter::span),
                    in -> new MuxFrame.Fetch(
                            in.text(), in.number(), in.view(), in.flag(), in.positions(), in.list(FieldReader::span))),
            new Layout<>(
                    16,
                    MuxFrame.Preparing.class,
                    (out, it) -> out.number(it.transfer()).number(it.progress()),
                    in -> new MuxFrame.Preparing(in.number(), in.number())),
            new Layout<>(
                    17,
                    MuxFrame.Offer.class,
                    (out, it) -> out.number(it.transfer())
                            .number(it.bytes())
                            .number(it.spoolBytes())
                            .holdings(it.holdings()),
                    in -> new MuxFrame.Offer(in.number(), in.number(), in.number(), in.holdings())),
            new Layout<>(
                    18,
                    MuxFrame.Refusal.class,
                    (out, it) -> out.number(it.transfer()).optional(it.problem(), FieldWriter::text),
                    in -> new MuxFrame.Refusal(in.number(), in.optional(FieldReader::text))),
            new Layout<>(
                    19,
                    MuxFrame.Finished.class,
                    (out, it) -> out.text(it.service()).number(it.transfer()),
                    in -> new MuxFrame.Finished(in.text(), in.number())),
            new Layout<>(
                    20,
                    MuxFrame.Pull.class,
                    (out, it) -> out.text(it.service())
                            .number(it.transfer())
                            .number(it.offset())
                            .number(it.length()),
                    in -> new MuxFrame.Pull(in.text(), in.number(), in.number(), in.upTo(Integer.MAX_VALUE))),
            new Layout<>(
                    21,
                    MuxFrame.Chunk.class,
                    (out, it) -> out.text(it.service())
                            .number(it.transfer())
                            .number(it.offset())
                            .bytes(it.bytes()),
                    in -> new MuxFrame.Chunk(in.text(), in.number(), in.number(), in.bytes())),
            new Layout<>(
                    22,
                    MuxFrame.Reply.class,
                    (out, it) -> out.text(it.service()).bytes(it.message()),
                    in -> new MuxFrame.Reply(in.text(), in.bytes())),
            new Layout<>(
                    23,
                    MuxFrame.Quiesce.class,
                    (out, it) -> out.number(it.id()).quiet(it.level()),
                    in -> new MuxFrame.Quiesce(in.number(), in.quiet())),
            new Layout<>(
                    24,
                    MuxFrame.Quiesced.class,
                    (out, it) -> out.number(it.id()).view(it.view()).quiet(it.level()),
                    in -> new MuxFrame.Quiesced(in.number(), in.view(), in.quiet())),
            new Layout<>(
                    25,
                    MuxFrame.ViewReport.class,
                    (out, it) -> out.stream(it.stream())
                            .number(it.serial())
                            .flag(it.wantsAnswer())
                            .number(it.hosts())
                            .flag(it.due())
                            .list(it.interim(), FieldWriter::number)
                            .numberedView(it.latest()),
                    in -> new MuxFrame.ViewReport(
                            in.stream(),
                            in.number(),
                            in.flag(),
                            in.number(),
                            in.flag(),
                            in.list(FieldReader::number),
                            in.numberedView())),
            new Layout<>(
                    26,
                    MuxFrame.Compare.class,
                    (out, it) -> out.text(it.service())
                            .number(it.serial())
                            .number(it.scope())
                            .list(it.absences(), FieldWriter::absence),
                    in -> new MuxFrame.Compare(in.text(), in.number(), in.number(), in.list(FieldReader::absence))),
            new Layout<>(
                    27,
                    MuxFrame.Summary.class,
                    (out, it) -> out.text(it.service())
                            .number(it.serial())
                            .holdings(it.holdings())
                            .list(it.followed(), FieldWriter::stream)
                            .flag(it.ready())
                            .flag(it.fetching())
                            .flag(it.staying()),
                    in -> new MuxFrame.Summary(
                            in.text(),
                            in.number(),
                            in.holdings(),
                            in.list(FieldReader::stream),
                            in.flag(),
                            in.flag(),
                            in.flag())));
    private static final Map<Class<?>, Layout<?>> BY_TYPE =
            LAYOUTS.stream().collect(toUnmodifiableMap(Layout::type, layout -> layout));
    private static final Map<Integer, Layout<?>> BY_CODE =
            LAYOUTS.stream().collect(toUnmodifiableMap(Layout::code, layout -> layout));

    private FrameCodec() {}

    /** The payload that lies in an array after {@link #ROOM_BYTES}, up to {@code end}. */
    public static ByteArray afterRoom(byte[] array, int end) {
        return new ByteArray(array, ROOM_BYTES, end - ROOM_BYTES);
    }

    public static ByteArray encode(MuxFrame frame) {
        return write(frame).written(false);
    }

    /** Saves the copy of a payload from {@link #afterRoom}. Only for its first frame, which JGroups may send again. */
    public static ByteArray encodeInPlace(MuxFrame frame) {
        return write(frame).written(true);
    }

    private static FieldWriter write(MuxFrame frame) {
        var out = new FieldWriter();
        requireNonNull(BY_TYPE.get(frame.getClass())).write(out, frame);
        return out;
    }

    /** The frame shares the array it was read from. */
    public static MuxFrame decode(ByteArray bytes) {
        var in = new FieldReader(bytes);
        long version = in.number();
        if (version != VERSION) {
            throw new MalformedFrameException("it has wire version " + version + ", and this member reads version "
                    + VERSION + "; run compatible releases, and keep other JGroups applications out of the group");
        }
        int code = in.upTo(Integer.MAX_VALUE);
        Layout<?> layout = BY_CODE.get(code);
        if (layout == null) {
            throw new MalformedFrameException("no frame has code " + code);
        }
        return layout.reader().apply(in);
    }
}

package io.trunkline.mux.internal.runtime.serialization;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.mux.internal.wire.MalformedFrameException;
import java.util.HexFormat;
import org.jgroups.util.ByteArray;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MessageCodecTest {
    @ParameterizedTest
    @ValueSource(strings = {"000000", "0000000801", "fffffffc"})
    void aBatchThatEndsWithinAMessageIsRefusedAfterTheWholeOnes(String end) {
        var reader = new MessageCodec.Reader(new ByteArray(HexFormat.of().parseHex("0000000407" + end)));

        assertThat(reader.advance()).isTrue();
        assertThatThrownBy(reader::advance).isInstanceOf(MalformedFrameException.class);
    }
}

package io.trunkline.mux.internal.runtime.serialization;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.mux.spi.ObjectFilter;
import java.io.InvalidClassException;
import java.io.ObjectInputFilter;
import java.net.URI;
import org.jgroups.Global;
import org.jgroups.blocks.MethodCall;
import org.jgroups.util.ByteArrayDataInputStream;
import org.jgroups.util.ByteArrayDataOutputStream;
import org.jgroups.util.ObjectWrapperSerializable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ObjectFilterTest {
    private static final ClassLoader LOADER = ObjectFilterTest.class.getClassLoader();

    private record Info(Class<?> serialClass, long depth, long references) implements ObjectInputFilter.FilterInfo {
        @Override
        public long arrayLength() {
            return -1;
        }

        @Override
        public long streamBytes() {
            return 0;
        }
    }

    @AfterEach
    void clearPattern() {
        System.clearProperty(Global.DESERIALIZATION_FILTER);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "com.acme.**", "maxdepth=50"})
    void whateverTheUserAdmitsJGroupsAdmitsNothingElse(String chosen) {
        System.setProperty(Global.DESERIALIZATION_FILTER, chosen);
        System.setProperty(Global.DESERIALIZATION_FILTER, ObjectFilter.jgroupsPattern());
        var uri = new Info(URI.class, 1, 1);

        assertThat(ObjectInputFilter.Config.createFilter(ObjectFilter.jgroupsPattern())
                        .checkInput(uri))
                .isEqualTo(ObjectInputFilter.Status.REJECTED);
        assertThat(ObjectFilter.forMessages(LOADER).objection(uri)).isNull();
    }

    @Test
    void aLimitOnMessagesPutsNoBoundOnTheSizeOfAState() {
        System.setProperty(Global.DESERIALIZATION_FILTER, "maxdepth=50;maxrefs=1000000");

        assertThat(ObjectFilter.forMessages(LOADER).objection(new Info(String.class, 50, 1_000_001)))
                .isNotNull();
        assertThat(ObjectFilter.forState(LOADER).objection(new Info(String.class, 52, 1_000_001)))
                .isNull();
        assertThat(ObjectFilter.forState(LOADER).objection(new Info(String.class, 53, 1)))
                .isNotNull();
    }

    @ParameterizedTest
    @ValueSource(classes = {ObjectWrapperSerializable.class, MethodCall.class})
    void aClassThatReadsObjectsByItselfCannotBeNamed(Class<?> type) throws Exception {
        var out = new ByteArrayDataOutputStream();
        out.writeByte(1);
        out.writeShort(-1);
        out.writeUTF(type.getName());

        assertThatThrownBy(() -> new ObjectReader(LOADER).readStreamable(new ByteArrayDataInputStream(out.getBuffer())))
                .isInstanceOf(InvalidClassException.class)
                .hasMessageContaining("past the filter");
    }
}

package io.trunkline.broker.spi.admin;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.DescribedType;
import org.apache.qpid.protonj2.types.UnsignedByte;
import org.apache.qpid.protonj2.types.UnsignedInteger;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.UnsignedShort;
import org.jspecify.annotations.Nullable;

/** Turns decoded AMQP values into ones whose classes any application can see. */
public final class JdkValues {
    private JdkValues() {}

    /** A decoded AMQP value in the JDK's own classes. */
    public static @Nullable Object of(@Nullable Object value) {
        if (value instanceof Map<?, ?> map) {
            Map<@Nullable Object, @Nullable Object> plain = new LinkedHashMap<>();
            map.forEach((key, each) -> plain.put(of(key), of(each)));
            return plain;
        } else if (value instanceof List<?> list) {
            return list.stream().map(JdkValues::of).toList();
        } else if (value instanceof Object[] array) {
            return of(Arrays.asList(array));
        } else if (value != null && value.getClass().isArray() && !(value instanceof byte[])) {
            return IntStream.range(0, Array.getLength(value))
                    .mapToObj(i -> Array.get(value, i))
                    .toList();
        }
        return value == null ? null : plainScalar(value);
    }

    private static @Nullable Object plainScalar(Object value) {
        if (value instanceof Binary binary) {
            return binary.asByteArray();
        } else if (value instanceof DescribedType described) {
            return of(described.getDescribed());
        } else if (value instanceof UnsignedLong number) {
            return number.longValue() < 0 ? number.bigIntegerValue() : Long.valueOf(number.longValue());
        } else if (value instanceof UnsignedInteger
                || value instanceof UnsignedShort
                || value instanceof UnsignedByte) {
            return ((Number) value).longValue();
        }
        return value.getClass().getName().startsWith("org.apache.qpid.") ? value.toString() : value;
    }
}

package io.trunkline.base.spi.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JsonTest {
    @Test
    void valuesKeepTheirTypesAndOrder() {
        Map<Object, Object> object = new LinkedHashMap<>();
        object.put("z", Arrays.asList(1, 2.5, true, null, Double.NaN));
        object.put(7, Map.of());

        assertThat(Json.write(object)).isEqualTo("{\"z\":[1,2.5,true,null,\"NaN\"],\"7\":{}}");
    }

    @Test
    void textIsEscapedOnlyWhereItCouldDoHarm() {
        assertThat(Json.write("\"\\\t\r\n\033\u2028 /\u00e9")).isEqualTo("\"\\\"\\\\\\t\\r\\n\\u001b\\u2028 /\u00e9\"");
        assertThat(Json.escapeControls("\"\\\t\n")).isEqualTo("\"\\\t\\n");
    }
}

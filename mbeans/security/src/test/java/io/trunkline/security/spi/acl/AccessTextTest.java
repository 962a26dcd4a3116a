package io.trunkline.security.spi.acl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.security.spi.Right;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AccessTextTest {
    @ParameterizedTest
    @CsvSource({
        "*, *, 10.0.0.1, ",
        "10.1.2.3, 10.1.2.3, ::ffff:10.1.2.3, 10.1.2.4",
        "10.1.2.3/15, 10.0.0.0/15, 10.1.255.255, 10.2.0.0",
        "10.1.*, 10.1.0.0/16, 10.1.9.9, 10.10.0.1",
        "10.*.*.*, 10.0.0.0/8, 10.200.0.1, 11.0.0.1",
        "0.0.0.0/0, 0.0.0.0/0, 200.0.0.1, ::1",
        "[::1], ::1, 0:0:0:0:0:0:0:1, 127.0.0.1",
        "FE80::/10, fe80::/10, febf:0:0:0:0:0:0:1%eth0, fec0::1",
        "127.0.0.1/32, 127.0.0.1, 127.0.0.1, ''"
    })
    void hostsAreRanges(String text, String plain, String inside, String outside) {
        HostRange hosts = HostRange.parse(text);

        assertThat(hosts).hasToString(plain).isEqualTo(HostRange.parse(plain));
        assertThat(hosts.contains(HostRange.address(inside))).isTrue();
        assertThat(outside != null && hosts.contains(HostRange.address(outside)))
                .isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "10.1", "10.0.0.256", "10.0.0.0/33", "::/129", "10.*.0.1", "10.0.0.0/", "/8"})
    void otherHostsAreRefused(String text) {
        assertThatThrownBy(() -> HostRange.parse(text)).hasMessageContainingAll(text, "10.1.0.0/16");
    }

    @ParameterizedTest
    @CsvSource({"a/b, a/b", "a/, a", "a/*, a", "/a/**, a", "/, /", "*, /", "/*, /", "$management, $management"})
    void foldersCanBeWrittenInTheUsualWays(String text, String name) {
        assertThat(AccessText.listName(text)).isEqualTo(name);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " ", "a//b", "//", "a*", "a/*/b", "a?after=0", "a\n"})
    void otherListNamesAreRefused(String text) {
        assertThatThrownBy(() -> AccessText.listName(text)).isInstanceOf(IllegalArgumentException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a,b", "*", "a b", "a\u200b", "a\nb", "anonymous", "Admin", "node"})
    void someNamesAreNoUsers(String name) {
        assertThatThrownBy(() -> AccessText.newUser(name))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageNotContaining("\n");
    }

    @Test
    void rightsAreAListOrAll() {
        assertThat(AccessText.rights(" Peek, publish ")).containsExactly(Right.PUBLISH, Right.PEEK);
        assertThat(AccessText.rights("all")).containsExactly(Right.values());
        assertThatThrownBy(() -> AccessText.rights("publish,read")).hasMessageContainingAll("'read'", "subscribe");
        assertThatThrownBy(() -> AccessText.rights(",")).hasMessageContaining("no right");
    }
}

package io.trunkline.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.cli.internal.access.AclCommand;
import io.trunkline.cli.internal.access.EntryAction;
import io.trunkline.cli.internal.messages.MessageOptions;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class OptionsTest {
    private static EntryAction.Entry entry(String words) {
        return CommandLine.populateCommand(new AclCommand.Grant(), words.split(" "))
                .entry();
    }

    private static Map<String, Object> properties(String words) {
        return CommandLine.populateCommand(new MessageOptions(), words.split(" "))
                .properties();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "shop ann@mail.example publish peek --host 10.1.*",
                "shop ann@mail.example@10.1.0.0/16 PEEK,publish",
                "--user ann@mail.example --host 10.1.2.3/16 shop peek --rights publish"
            })
    void entryCanBeWrittenInSeveralWays(String words) {
        assertThat(entry(words)).isEqualTo(new EntryAction.Entry("ann@mail.example", "10.1.0.0/16", "publish,peek"));
    }

    @ParameterizedTest
    @CsvSource({"shop, name the user", "shop ann, no right", "shop publish ann, 'ann'", "shop ann@10.1 all, 10.1"})
    void mistakenEntryIsExplained(String words, String mention) {
        assertThatThrownBy(() -> entry(words)).hasMessageContaining(mention);
    }

    @Test
    void propertiesHaveTheTypeThatTheyReadAsOrAreGiven() {
        assertThat(properties("-p a:b=1 -P b=1 -P c=-.5e1 -P d=TRUE -P e:int=1 -P f:string=1=2"))
                .isEqualTo(Map.of("a:b", "1", "b", 1L, "c", -5.0, "d", true, "e", 1, "f", "1=2"));
        assertThat(properties("--remove a,b --remove c --to ann --to bob"))
                .isEqualTo(
                        Map.of("trunkline_delta", true, "trunkline_remove", "a,b,c", "trunkline_subjects", "ann,bob"));
    }

    @ParameterizedTest
    @CsvSource({
        "-P a=tea, use -p",
        "-P a=99999999999999999999, not a valid long",
        "-P a:boolean=yes, true or false",
        "-P a:date=1, unknown type",
        "--delete --delta, whole key"
    })
    void mistakenPropertyIsExplained(String words, String mention) {
        assertThatThrownBy(() -> properties(words)).hasMessageContaining(mention);
    }
}

package io.trunkline.mux.internal.legacy;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.mux.internal.config.draft.ProtocolCatalogue;
import io.trunkline.mux.internal.config.draft.ProtocolDraft;
import io.trunkline.mux.internal.config.draft.SourcePlace;
import io.trunkline.mux.internal.legacy.TranslationTable.Action;
import io.trunkline.mux.internal.legacy.TranslationTable.Rule;
import java.util.EnumSet;
import org.junit.jupiter.api.Test;

class TranslationTableTest {
    @Test
    void everyRuleLeadsToSomethingThatExists() {
        ProtocolCatalogue catalogue = new ProtocolCatalogue(getClass().getClassLoader());
        for (Rule rule : TranslationTable.RULES.protocols()) {
            if (rule.action() == Action.REPLACE) {
                assertThat(catalogue.protocol(rule.target())).as("%s", rule).isNotNull();
            }
        }
        for (Rule rule : TranslationTable.RULES.attributes()) {
            for (String scope : rule.scope()) {
                String modern = TranslationTable.RULES.protocols().stream()
                        .filter(other -> other.action() == Action.REPLACE
                                && other.scope().contains("*")
                                && other.covers(scope))
                        .map(Rule::target)
                        .findFirst()
                        .orElse(scope.equals("*") ? "TCP" : scope);
                ProtocolDraft protocol = new ProtocolDraft(modern, new SourcePlace("", 0));
                protocol.type =
                        catalogue.load("org.jgroups.protocols." + modern).orElseThrow();
                if (EnumSet.of(Action.REPLACE, Action.FIRST, Action.ENDPOINT, Action.RANGE)
                        .contains(rule.action())) {
                    assertThat(catalogue.attributes(protocol)).as("%s", rule).containsKey(rule.target());
                }
            }
        }
    }
}

import { Args, FieldResolver, Resolver, Root } from 'type-graphql';
import { pageType, SearchArgs } from '../../api/paging.ts';
import { PolicyAbility, PolicyExplanation } from './trial.types.ts';

const AbilityPage = pageType(PolicyAbility);

@Resolver(() => PolicyExplanation)
export class AbilityResolver {
  @FieldResolver(() => [PolicyAbility], { description: 'All at once. Empty unless the tool was left out.' })
  abilities(@Root() { can }: PolicyExplanation) {
    return can.all();
  }

  @FieldResolver(() => AbilityPage, { description: 'A page of `abilities`, by name.' })
  abilityPage(@Root() { can }: PolicyExplanation, @Args(() => SearchArgs) args: SearchArgs) {
    return can.page(args);
  }
}

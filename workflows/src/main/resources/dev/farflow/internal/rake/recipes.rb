# Writes the Bash script with which a node has rake execute one task.
module Farflow
  class Recipes
    def initialize(rakefile, footprint)
      @rakefile = rakefile
      @footprint = footprint
      @rules = Rake.application.instance_variable_get(:@rules)
    end

    def rule_of(task) = @rules.index { |rule| task.actions.include?(rule.last) }
    def pattern_of(task) = rule_of(task)&.then { |index| @rules[index].first.source }
    def helpers = @helpers ||= @footprint.files.uniq.select { |file| File.file?(file) }.map { |file| Farflow.relative(file) }

    # The Bash script and the helpers that it needs.
    def for(task, blocks, arguments, directories)
      actions = blocks.map { |block| Action.new(block, @footprint) }
      if actions.any?(&:invokes_tasks?)
        raise Refusal, "task '#{task}' invokes other tasks from its action, which no listing can see; make them its prerequisites"
      end
      alone = catch(:attached) { detached(task, actions, arguments) }
      script = <<~BASH
        #{"mkdir -p -- #{directories.map { |path| quote(path) }.join(" ")}" if directories.any?}
        rakefile=$(mktemp)
        trap 'rm -f "$rakefile"' EXIT
        printf %s #{quote(alone || attached(task, arguments))} > "$rakefile"
        rake --no-system --nosearch --rakelib '' --rakefile "$rakefile"
      BASH
      [script, alone ? [] : helpers]
    end

    private

    def quote(text) = "'#{text.gsub("'") { "'\\''" }}'"

    def detached(task, actions, arguments)
      type = task.is_a?(Rake::FileTask) ? "FileTask" : "Task"
      <<~RUBY + execution(task, arguments) { |value| Farflow.literal(value) }
        ENV.update(#{Farflow.literal(@footprint.environment)})
        this_task = Rake::#{type}.new(#{Farflow.literal(task.name)}, Rake.application)
        #{actions.map { |action| "this_task.actions << begin\n#{action.detached}\nend" }.join("\n")}
      RUBY
    end

    def attached(task, arguments)
      @loading ||= <<~RUBY
        #{File.read(File.join(__dir__, "loading.rb"))}
        # Whatever loading invokes was done at home.
        Rake::Task.prepend(Module.new { def execute(*) = (super unless Farflow::Loading.active?) })
        Farflow::Loading.load(#{@rakefile.dump}, #{Farflow.literal(Loading.answers)}.freeze)
      RUBY
      spell = ->(value) { "Farflow.local(#{Farflow.literal(Farflow.portable(value))})" }
      rule = rule_of(task)
      <<~RUBY + execution(task, arguments, &spell)
        #{@loading}
        this_task = Rake.application.intern(Rake::FileTask, #{spell.call(task.name)})
        #{"this_task.actions.replace([Rake.application.instance_variable_get(:@rules)[#{rule}].last])" if rule}
        abort "the Rakefile gives \#{this_task} no action on this node" if this_task.actions.empty?
      RUBY
    end

    def execution(task, arguments)
      named = arguments.to_hash
      <<~RUBY
        this_task.prerequisites.replace(#{yield task.prerequisites.map(&:to_s)})
        this_task.sources = #{yield task.sources.map(&:to_s)}
        this_task.execute(Rake::TaskArguments.new(#{yield named.keys}, #{yield named.values + arguments.extras}))
        exit
      RUBY
    end
  end
end
